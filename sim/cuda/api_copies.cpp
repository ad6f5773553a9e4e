// Copies and fills. Their ranges are checked when they are queued.

#include <cstring>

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
        {fmt::format("a device address, {:#x}, stands for the host's side of a copy", address), "",
         "check the order of the arguments, and the device numbers"});
  AllocationPtr allocation = call.memory.find(address);
  if (allocation && allocation->holds(address, bytes))
    return {allocation, allocation->at(address)};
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

/// Pageable memory is read before this returns, since the driver stages it. It is written only in
/// the stream's own time: the documents say that such a copy might wait, not that it will.
void queue(Call& call, Stream& stream, Copy copy) {
  Context& context = healthy(stream.context);
  if (copy.bytes == 0)
    return;
  const Range to = find_range(call, copy.to, copy.bytes, copy.to_side, Access::kWrite);
  Range from = find_range(call, copy.from, copy.bytes, copy.from_side, Access::kRead);

  std::shared_ptr<std::byte[]> staging;
  if (!from.allocation) {
    if (context.pageable_writes != 0)  // One of them may produce what is to be staged.
      context.synchronize(stream);
    staging = std::make_unique_for_overwrite<std::byte[]>(copy.bytes);
    from.data = static_cast<std::byte*>(std::memcpy(staging.get(), from.data, copy.bytes));
  }
  context.pageable_writes += !to.allocation;
  context.submit(stream, [&context, to, from, staging, bytes = copy.bytes] {
    std::memmove(to.data, from.data, bytes);
    context.pageable_writes -= !to.allocation;
  });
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
    context.synchronize(*context.default_stream());
    healthy(context);
  });
}

template <class T>
CUresult fill(const char* name, Address address, T value, size_t count, CUstream handle) {
  return Call::run(name, [&](Call& call) {
    call.current_context();
    const std::shared_ptr<Stream> stream = call.stream(handle);
    require(address % sizeof(T) == 0 && count <= SIZE_MAX / sizeof(T));
    if (count == 0)
      return;
    const Range to = find_range(call, address, count * sizeof(T), Side::kDevice, Access::kWrite);
    healthy(stream->context).submit(*stream, [=] {
      std::fill_n(reinterpret_cast<T*>(to.data), count, value);
    });
  });
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_and_wait(__func__, {to, Side::kEither, from, Side::kEither, bytes});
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
  return fill(__func__, to, value, count, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill(__func__, to, value, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill(__func__, to, value, count, stream);
}
