// Copies and fills. Their ranges are checked when they are queued.

#include <cstring>

#include "check/events/driver_listener.h"
#include "sim/cuda/call.h"

using namespace tenure::sim;
using namespace tenure::sim::cuda;

namespace {

/// One side of a copy.
struct Range {
  AllocationPtr allocation;  ///< Null for pageable memory.
  std::byte* data = nullptr;
};

enum class Side { kDevice, kHost, kEither };

Range find_range(Call& call, Address address, size_t bytes, Side side, Access access) {
  const bool is_on_host = address < kHostAddressEnd;
  if (side == Side::kHost && !is_on_host)
    call.diagnose(
        {tenure::FindingKind::kWrongDevice,
         fmt::format("a device address, {:#x}, stands for the host's side of a copy", address), "",
         "check the order of the arguments, and the device numbers"});
  AllocationPtr allocation = call.memory.find(address);
  if (allocation && allocation->holds(address, bytes)) {
    require(access == Access::kRead || allocation->writable || allocation->is_on_device());
    return {allocation, allocation->at(address)};
  }
  // The host's side must be all in one registered range, or not registered at all.
  if (const AllocationPtr first = call.memory.find(address, bytes); first && side != Side::kDevice)
    require(first->kind != MemoryKind::kRegistered);
  if (allocation || !is_on_host || address == 0 ||
      (side == Side::kDevice && !call.memory.is_unified()))
    call.diagnose(call.memory.explain_copy(address, bytes, access));
  return {nullptr, reinterpret_cast<std::byte*>(address)};
}

struct Copy {
  Address to;
  Side to_side;
  Address from;
  Side from_side;
  size_t bytes;
};

/// The caller is done with pageable memory when this returns: the driver stages a source, and waits
/// for a copy to such a destination.
void queue(Call& call, Stream& stream, Copy copy) {
  Context& context = healthy(stream.context);
  if (copy.bytes == 0)
    return;
  const Range to = find_range(call, copy.to, copy.bytes, copy.to_side, Access::kWrite);
  Range from = find_range(call, copy.from, copy.bytes, copy.from_side, Access::kRead);

  if (tenure::check::DriverListener* const listener = tenure::check::driver_listener)
    listener->will_copy(copy.to, copy.from, copy.bytes);

  std::shared_ptr<std::byte[]> staging;
  if (!from.allocation) {
    staging = std::make_unique_for_overwrite<std::byte[]>(copy.bytes);
    from.data = static_cast<std::byte*>(std::memcpy(staging.get(), from.data, copy.bytes));
  }
  context.submit(stream, [&driver = call.library.driver,
                          transfer = call.transfer(copy.to, copy.from, copy.bytes), to, from,
                          staging](Past& past) {
    note_transfer(driver, transfer, past);
    std::memmove(to.data, from.data, transfer.bytes);
  });
  if (!to.allocation) {
    context.await(context.outstanding(stream));
    healthy(context);
  }
}

CUresult copy_async(const char* name, CUstream stream, Copy copy) {
  return Call::run(name, [&](Call& call) {
    call.current_context();
    queue(call, *call.stream(stream), copy);
  });
}

CUresult copy_and_wait(const char* name, Copy copy) {
  return Call::run(name, [&](Call& call) {
    Context& context = call.current_context();
    queue(call, *context.default_stream(), copy);
    context.await(context.outstanding(*context.default_stream()));
    healthy(context);
  });
}

/// `height` rows of `width` elements, which start `pitch` bytes apart.
struct Rows {
  size_t width;
  size_t height = 1;
  size_t pitch = 0;
};

template <class T>
CUresult fill(const char* name, Address address, T value, Rows rows, CUstream handle) {
  return Call::run(name, [&](Call& call) {
    call.current_context();
    const std::shared_ptr<Stream> stream = call.stream(handle);
    require(address % sizeof(T) == 0 && rows.width <= kAddressSpaceBytes);
    if (rows.width == 0 || rows.height == 0)
      return;
    const size_t row_bytes = rows.width * sizeof(T);
    require(rows.height == 1 || (rows.pitch % sizeof(T) == 0 && rows.pitch >= row_bytes &&
                                 rows.height <= kAddressSpaceBytes / rows.pitch));
    const size_t bytes = (rows.height - 1) * rows.pitch + row_bytes;
    const Range to = find_range(call, address, bytes, Side::kDevice, Access::kWrite);
    healthy(stream->context)
        .submit(*stream, [=, &driver = call.library.driver,
                          transfer = call.transfer(address, 0, row_bytes)](Past& past) mutable {
          for (size_t row = 0; row < rows.height; ++row) {
            transfer.to = address + row * rows.pitch;
            note_transfer(driver, transfer, past);
            std::fill_n(reinterpret_cast<T*>(to.data + row * rows.pitch), rows.width, value);
          }
        });
  });
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_and_wait(__func__, {to, Side::kEither, from, Side::kEither, bytes});
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_async(__func__, stream, {to, Side::kEither, from, Side::kEither, bytes});
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
  return copy_and_wait(__func__, {to, Side::kDevice, bits_of(from), Side::kHost, bytes});
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
  return copy_and_wait(__func__, {bits_of(to), Side::kHost, from, Side::kDevice, bytes});
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy_async(__func__, stream, {to, Side::kDevice, bits_of(from), Side::kHost, bytes});
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_async(__func__, stream, {bits_of(to), Side::kHost, from, Side::kDevice, bytes});
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_async(__func__, stream, {to, Side::kDevice, from, Side::kDevice, bytes});
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t bytes, CUstream stream) {
  return Call::run(__func__, [&](Call& call) {
    // Unified addresses say whose memory they are. LLVM 16 passes the contexts swapped.
    call.context(to_context);
    call.context(from_context);
    queue(call, *call.stream(stream), {to, Side::kDevice, from, Side::kDevice, bytes});
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill(__func__, to, value, {count}, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill(__func__, to, value, {count}, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill(__func__, to, value, {count}, stream);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
  return fill(__func__, to, value, {width, height, pitch}, stream);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream) {
  return fill(__func__, to, value, {width, height, pitch}, stream);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream) {
  return fill(__func__, to, value, {width, height, pitch}, stream);
}
