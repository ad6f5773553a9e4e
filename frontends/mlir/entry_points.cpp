// The mgpu* functions that MLIR's gpu-to-llvm lowering calls. None has a status: like MLIR's own,
// each prints its error and returns.

#include <cstring>

#include "common/os/messages.h"
#include "frontends/mlir/runtime.h"
#include "frontends/shared/launch.h"
#include "frontends/shared/plugins.h"
#include "frontends/shared/transfer.h"

namespace tenure::mlir {
namespace {

constexpr WhenClosed kWork = WhenClosed::kFail;
constexpr WhenClosed kRelease = WhenClosed::kSucceed;

constinit thread_local int default_device = 0;

Runtime& runtime() { return Runtime::get(); }

void report(const char* function, const Status& status) {
  if (!status)
    report_failure(fail(status.error(), "{}", function));
}

/// Runs `body(DeviceInfo&)` for the entry point `function`.
template <class Body>
void call(const char* function, WhenClosed when_closed, Body&& body) {
  // Having no GPU is said once, not for each function.
  const Result<Plugin*> plugin = runtime().plugin();
  if (!plugin)
    return print_error(plugin.error().message);
  report(function, frontend::visit(**plugin, when_closed, body));
}

/// The same for a `body` that gives a Result<T*>. The answer is null on failure.
template <class T, class Body>
T* create(const char* function, Body&& body) {
  T* made = nullptr;
  call(function, kWork, [&](DeviceInfo& info) -> Status {
    made = TENURE_TRY(body(info));
    return {};
  });
  return made;
}

/// Queues `work(DeviceInfo&, Stream&)`. With a null stream it runs on the default device, and is
/// waited for.
template <class Work>
void queue(const char* function, Stream* stream, Work&& work) {
  call(function, kWork, [&](DeviceInfo& info) -> Status {
    if (stream == nullptr)
      return TENURE_TRY(info.device(default_device))->run_and_wait([&](Stream& borrowed) {
        return work(info, borrowed);
      });
    TENURE_TRY(runtime().streams.device_of(stream));
    return work(info, *stream);
  });
}

Code* load_module(const char* function, Bytes bytes) {
  const Result<Target> target = Image::identify(bytes);
  if (const Result<Plugin*> plugin = target.and_then([](Target t) { return runtime().plugin(t); });
      !plugin) {
    report(function, Failure(plugin.error()));
    return nullptr;
  }
  return create<Code>(function, [&](DeviceInfo&) {
    return runtime().modules.load(bytes, (*runtime().plugin())->description().target);
  });
}

template <class T>
void fill(const char* function, void* to, T value, size_t count, Stream* stream) {
  queue(function, stream, [&](DeviceInfo& info, Stream& chosen) -> Status {
    if (count > SIZE_MAX / sizeof value)
      return fail("{} elements are more than any memory holds", count);
    return frontend::fill(info, chosen, to, count * sizeof value, bytes_of(value));
  });
}

/// A ranked memref's descriptor. Its sizes follow, and then its strides.
struct MemRef {
  std::byte* allocated;
  std::byte* aligned;
  int64_t offset;
};

/// From the first element to the last, with any gaps.
std::span<std::byte> memory_of(const MemRef& memref, int64_t rank, int64_t element_bytes) {
  const auto* sizes = reinterpret_cast<const int64_t*>(&memref + 1);
  const int64_t* strides = sizes + rank;
  int64_t first = memref.offset;
  int64_t last = memref.offset;
  for (int64_t dimension = 0; dimension < rank; ++dimension) {
    if (sizes[dimension] <= 0)
      return {};
    (strides[dimension] < 0 ? first : last) += (sizes[dimension] - 1) * strides[dimension];
  }
  return {memref.aligned + first * element_bytes, memref.aligned + (last + 1) * element_bytes};
}

void register_memory(const char* function, std::span<std::byte> memory) {
  if (!memory.empty())
    call(function, kWork, [&](DeviceInfo& info) -> Status {
      return runtime().registered.add(*TENURE_TRY(info.device(default_device)), memory);
    });
}

void unregister_memory(const char* function, const std::byte* start) {
  call(function, kRelease, [&](DeviceInfo&) { return runtime().registered.remove(start); });
}

struct MemRef1d {
  MemRef head;
  int64_t size;
  int64_t stride;
};

/// The elements take 4 bytes. The memory from `offset` on is what was registered.
MemRef1d device_view(const char* function, std::byte* aligned, int64_t offset, int64_t size,
                     int64_t stride) {
  const int64_t skipped = offset * 4;
  const auto first = runtime().registered.translate(DeviceAddress(aligned + skipped));
  if (!first)
    report(function, fail("the memory at {} is not registered", DeviceAddress(aligned + skipped)));
  std::byte* start = first ? first->pointer() - skipped : nullptr;
  return {{start, start, offset}, size, stride};
}

}  // namespace
}  // namespace tenure::mlir

using namespace tenure;
using namespace tenure::mlir;

#pragma GCC visibility push(default)
extern "C" {

// Modules and launches

void* mgpuModuleLoad(const std::byte* image, size_t bytes) {
  return load_module(__func__, {image, bytes});
}

// The driver optimises PTX as it sees fit.
void* mgpuModuleLoadJIT(const char* ptx, int32_t /*optimisation_level*/) {
  return load_module(__func__, std::as_bytes(std::span(ptx, std::strlen(ptx))));
}

// A null module or function is from a call that has already given its error.
void mgpuModuleUnload(void* module) {
  if (module != nullptr)
    call(__func__, kRelease,
         [&](DeviceInfo&) { return runtime().modules.unload(static_cast<Code*>(module)); });
}

void* mgpuModuleGetFunction(void* module, const char* name) {
  if (module == nullptr)
    return nullptr;
  return create<Function>(__func__, [&](DeviceInfo&) -> Result<Function*> {
    return &static_cast<Code*>(module)->function(name);
  });
}

void mgpuLaunchKernel(void* handle, intptr_t blocks_x, intptr_t blocks_y, intptr_t blocks_z,
                      intptr_t threads_x, intptr_t threads_y, intptr_t threads_z,
                      int32_t shared_bytes, void* stream, void** values, void** extra,
                      size_t count) {
  if (handle == nullptr)
    return;
  queue(__func__, static_cast<Stream*>(stream), [&](DeviceInfo& info, Stream& chosen) -> Status {
    if (extra != nullptr)
      return fail("arguments packed in `extra` are not supported");
    const auto& [code, name] = *static_cast<Function*>(handle);
    const backend::Kernel& kernel = *TENURE_TRY(code.kernel(info, chosen.device(), name));
    const LaunchShape shape = TENURE_TRY(frontend::shape_of(
        {blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}, shared_bytes));

    frontend::KernelArguments arguments({values, count});
    if (RegisteredMemory& registered = runtime().registered; registered.needs_translation())
      TENURE_TRY(arguments.replace_addresses(kernel, [&](DeviceAddress address) {
        return Result<DeviceAddress>(registered.translate(address).value_or(address));
      }));
    return chosen.launch({kernel, shape, arguments.list()});
  });
}

void mgpuSetDefaultDevice(int32_t ordinal) {
  call(__func__, kWork, [&](DeviceInfo& info) -> Status {
    TENURE_TRY(info.check_ordinal(ordinal));
    default_device = ordinal;
    return {};
  });
}

// Streams and events

void* mgpuStreamCreate() {
  return create<Stream>(__func__, [](DeviceInfo& info) -> Result<Stream*> {
    Device& device = *TENURE_TRY(info.device(default_device));
    Stream* stream = TENURE_TRY(device.acquire_stream());
    runtime().streams.add(stream, device);
    return stream;
  });
}

void mgpuStreamDestroy(void* stream) {
  if (stream != nullptr)
    call(__func__, kRelease, [&](DeviceInfo&) -> Status {
      TENURE_TRY(runtime().streams.remove(stream))->release(*static_cast<Stream*>(stream));
      return {};
    });
}

void mgpuStreamSynchronize(void* stream) {
  if (stream != nullptr)
    call(__func__, kRelease, [&](DeviceInfo&) -> Status {
      TENURE_TRY(runtime().streams.device_of(stream));
      return static_cast<Stream*>(stream)->synchronize();
    });
}

void mgpuStreamWaitEvent(void* stream, void* event) {
  queue(__func__, static_cast<Stream*>(stream), [&](DeviceInfo&, Stream& chosen) -> Status {
    TENURE_TRY(runtime().events.device_of(event));
    return chosen.wait(*static_cast<Event*>(event));
  });
}

void* mgpuEventCreate() {
  return create<Event>(__func__, [](DeviceInfo& info) -> Result<Event*> {
    Device& device = *TENURE_TRY(info.device(default_device));
    Event* event = TENURE_TRY(device.acquire_event());
    runtime().events.add(event, device);
    return event;
  });
}

void mgpuEventDestroy(void* event) {
  if (event != nullptr)
    call(__func__, kRelease, [&](DeviceInfo&) -> Status {
      TENURE_TRY(runtime().events.remove(event))->release(*static_cast<Event*>(event));
      return {};
    });
}

void mgpuEventSynchronize(void* event) {
  call(__func__, kRelease, [&](DeviceInfo&) -> Status {
    return TENURE_TRY(runtime().events.device_of(event))->synchronize(*static_cast<Event*>(event));
  });
}

void mgpuEventRecord(void* event, void* stream) {
  queue(__func__, static_cast<Stream*>(stream), [&](DeviceInfo&, Stream& chosen) -> Status {
    if (const Device* device = TENURE_TRY(runtime().events.device_of(event));
        device != &chosen.device())
      return fail("the event is of {}, and the stream of {}", device->label(),
                  chosen.device().label());
    return chosen.record(*static_cast<Event*>(event));
  });
}

// Memory

void* mgpuMemAlloc(uint64_t bytes, void* stream, uint8_t is_host_shared) {
  if (bytes == 0)
    return nullptr;
  return create<std::byte>(__func__, [&](DeviceInfo& info) -> Result<std::byte*> {
    Device& device = *TENURE_TRY(stream != nullptr ? runtime().streams.device_of(stream)
                                                   : info.device(default_device));
    const MemoryKind kind = is_host_shared != 0 ? MemoryKind::kManaged : MemoryKind::kDevice;
    return TENURE_TRY(device.allocate(bytes, kind, Requester::kProgram)).pointer();
  });
}

// The block outlasts the work that is queued on any stream, not only on this one.
void mgpuMemFree(void* address, void* /*stream*/) {
  if (address != nullptr)
    call(__func__, kRelease, [&](DeviceInfo& info) -> Status {
      if (Device* device = TENURE_TRY(frontend::owner_of(info, address, 0)))
        return device->free(DeviceAddress(address));
      return fail("{} is not a live allocation", DeviceAddress(address));
    });
}

void mgpuMemcpy(void* to, const void* from, size_t bytes, void* stream) {
  queue(__func__, static_cast<Stream*>(stream), [&](DeviceInfo& info, Stream& chosen) {
    return frontend::copy(info, chosen, to, from, bytes);
  });
}

void mgpuMemset32(void* to, uint32_t value, size_t count, void* stream) {
  fill(__func__, to, value, count, static_cast<Stream*>(stream));
}

void mgpuMemset16(void* to, uint16_t value, size_t count, void* stream) {
  fill(__func__, to, value, count, static_cast<Stream*>(stream));
}

void mgpuMemHostRegister(std::byte* start, uint64_t bytes) {
  register_memory(__func__, {start, bytes});
}

void mgpuMemHostUnregister(std::byte* start) { unregister_memory(__func__, start); }

void mgpuMemHostRegisterMemRef(int64_t rank, const void* memref, int64_t element_bytes) {
  register_memory(__func__, memory_of(*static_cast<const MemRef*>(memref), rank, element_bytes));
}

void mgpuMemHostUnregisterMemRef(int64_t rank, const void* memref, int64_t element_bytes) {
  if (const auto memory = memory_of(*static_cast<const MemRef*>(memref), rank, element_bytes);
      !memory.empty())
    unregister_memory(__func__, memory.data());
}

MemRef1d mgpuMemGetDeviceMemRef1dFloat(std::byte* /*allocated*/, std::byte* aligned, int64_t offset,
                                       int64_t size, int64_t stride) {
  return device_view(__func__, aligned, offset, size, stride);
}

MemRef1d mgpuMemGetDeviceMemRef1dInt32(std::byte* /*allocated*/, std::byte* aligned, int64_t offset,
                                       int64_t size, int64_t stride) {
  return device_view(__func__, aligned, offset, size, stride);
}

}  // extern "C"
#pragma GCC visibility pop
