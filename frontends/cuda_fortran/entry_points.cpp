// The calls that flang 22 emits for CUDA Fortran. As in its own runtime, an error that the program
// cannot take through STAT= ends the program.

#include <algorithm>
#include <cstring>

#include "common/base/immortal.h"
#include "common/os/messages.h"
#include "common/ownership/dynamic_library.h"
#include "frontends/cuda_fortran/assignment.h"
#include "frontends/cuda_fortran/flang_runtime.h"
#include "frontends/cuda_fortran/session.h"
#include "frontends/shared/launch.h"
#include "frontends/shared/plugins.h"

namespace tenure::cuda_fortran {
namespace {

constexpr WhenClosed kWork = WhenClosed::kFail;
constexpr WhenClosed kRelease = WhenClosed::kSucceed;

/// flang's allocator hooks are not told this.
constinit thread_local Location allocate_statement;

template <class Body>
Status with_session(WhenClosed when_closed, Body&& body) {
  static const Immortal<Result<Plugin*>> plugin(
      frontend::open_gpu_plugin(own_folder(), Target::kNvidia));
  return frontend::visit(*TENURE_TRY(*plugin), when_closed, [&](DeviceInfo& info) -> Status {
    return body(*TENURE_TRY(Session::of(info)));
  });
}

void require(const Status& status, Location location = {}) {
  if (status)
    return;
  print_error(fmt::format("{}{}{}", location.text(), location.file != nullptr ? ": " : "",
                          status.error().message));
  _FortranAExit(EXIT_FAILURE);
}

Result<void*> allocate(size_t bytes, MemoryKind kind, std::string_view what, Location location) {
  void* address = nullptr;
  TENURE_TRY(with_session(kWork, [&](Session& session) -> Status {
    address = TENURE_TRY(session.allocate(bytes, kind, what, location));
    return {};
  }));
  return address;
}

void* allocate_or_end(size_t bytes, MemoryKind kind, std::string_view what, Location location) {
  const Result<void*> address = allocate(bytes, kind, what, location);
  if (!address)
    require(Failure(address.error()), location);
  return *address;
}

void free_or_end(void* address, Location location) {
  if (address != nullptr)
    require(with_session(kRelease, [&](Session& session) { return session.free(address); }),
            location);
}

/// For null, flang sets STAT= or gives its own error.
template <MemoryKind kKind>
constexpr Fortran::runtime::Allocator_t kAllocator = {
    [](size_t bytes, int64_t*) -> void* {
      const Result<void*> address = allocate(bytes, kKind, kDataName, allocate_statement);
      if (!address && address.error().kind != Error::Kind::kOutOfMemory)
        require(Failure(address.error()), allocate_statement);
      return address.value_or(nullptr);
    },
    [](void* address) { free_or_end(address, {}); }};

int allocate_array(ArrayDescriptor& array, bool has_stat, const ArrayDescriptor* message,
                   Location location) {
  allocate_statement = location;
  const int status = _FortranAAllocatableAllocate(array, nullptr, has_stat, message, location.file,
                                                  location.line, std::memcpy);
  allocate_statement = {};
  return status;
}

/// Assignment gives an allocatable the shape of the value.
void reallocate_like(ArrayDescriptor& to, const ArrayDescriptor& from, Location location) {
  if (!to.is_allocatable() || to.rank != from.rank || from.base == nullptr ||
      (to.base != nullptr && to.has_shape_of(from)))
    return;
  if (to.base != nullptr)
    _FortranAAllocatableDeallocate(to, false, nullptr, location.file, location.line);
  std::ranges::copy(from.dimensions(), to.dimensions().begin());
  allocate_array(to, false, nullptr, location);
}

/// A module's allocatable has a second descriptor on the device, which its kernels use.
void send_descriptor(const ArrayDescriptor& array, Location location) {
  if (const Result<const Registry::Symbol*> variable = Registry::get().find(&array))
    require(with_session(kWork,
                         [&](Session& session) -> Status {
                           const DeviceRange copy = TENURE_TRY(session.find_variable(**variable));
                           return session.copy(copy.start.pointer(), &array,
                                               std::min(copy.size, array.bytes().size()));
                         }),
            location);
}

void assign_or_end(const ArrayDescriptor& to, const ArrayDescriptor& from, Location location) {
  require(with_session(kWork, [&](Session& session) { return assign(session, to, from); }),
          location);
}

}  // namespace
}  // namespace tenure::cuda_fortran

using namespace tenure;
using namespace tenure::cuda_fortran;

#pragma GCC visibility push(default)
extern "C" {

// Registration

/// The device is opened at its first use instead.
void _FortranACUFInit() {}

void _FortranACUFRegisterAllocator() {
  auto& registry = Fortran::runtime::allocatorRegistry;
  registry.Register(1, kAllocator<MemoryKind::kPinned>);
  registry.Register(2, kAllocator<MemoryKind::kDevice>);
  registry.Register(3, kAllocator<MemoryKind::kManaged>);
  registry.Register(4, kAllocator<MemoryKind::kManaged>);
}

const void* _FortranACUFRegisterModule(const char* ptx) { return Registry::get().add_image(ptx); }

void _FortranACUFRegisterFunction(const void* module, const void* host_stub, const char* name) {
  Registry::get().add(host_stub, {static_cast<const std::string_view*>(module), name});
}

void _FortranACUFRegisterVariable(const void* module, const void* host, const char* name,
                                  int64_t /*bytes*/) {
  _FortranACUFRegisterFunction(module, host, name);
}

// Memory

void* _FortranACUFGetDeviceAddress(const void* host, const char* file, int line) {
  void* address = nullptr;
  require(with_session(
              kWork,
              [&](Session& session) -> Status {
                address = TENURE_TRY(session.find_variable(*TENURE_TRY(Registry::get().find(host))))
                              .start.pointer();
                return {};
              }),
          {file, line});
  return address;
}

void* _FortranACUFAllocDescriptor(size_t bytes, const char* file, int line) {
  return allocate_or_end(bytes, MemoryKind::kManaged, kDescriptorName, {file, line});
}

void _FortranACUFFreeDescriptor(void* descriptor, const char* file, int line) {
  free_or_end(descriptor, {file, line});
}

void* _FortranACUFMemAlloc(size_t bytes, uint32_t kind, const char* file, int line) {
  constexpr MemoryKind kKinds[] = {MemoryKind::kDevice, MemoryKind::kManaged, MemoryKind::kManaged,
                                   MemoryKind::kPinned};
  if (kind >= std::size(kKinds))
    require(fail("{} is not a kind of memory", kind), {file, line});
  return allocate_or_end(bytes, kKinds[kind], kDataName, {file, line});
}

void _FortranACUFMemFree(void* address, uint32_t /*kind*/, const char* file, int line) {
  free_or_end(address, {file, line});
}

int _FortranACUFAllocatableAllocate(void* array, int64_t* /*stream*/, bool* is_pinned,
                                    bool has_stat, const void* message, const char* file, int line,
                                    bool /*initialise_on_device*/) {
  const int status = allocate_array(*static_cast<ArrayDescriptor*>(array), has_stat,
                                    static_cast<const ArrayDescriptor*>(message), {file, line});
  if (is_pinned != nullptr)
    *is_pinned = status == 0;
  return status;
}

int _FortranACUFAllocatableAllocateSync(void* array, int64_t* stream, bool* is_pinned,
                                        bool has_stat, const void* message, const char* file,
                                        int line, bool initialise_on_device) {
  const int status = _FortranACUFAllocatableAllocate(array, stream, is_pinned, has_stat, message,
                                                     file, line, initialise_on_device);
  send_descriptor(*static_cast<ArrayDescriptor*>(array), {file, line});
  return status;
}

int _FortranACUFAllocatableDeallocate(void* array, bool has_stat, const void* message,
                                      const char* file, int line) {
  const int status =
      _FortranAAllocatableDeallocate(*static_cast<ArrayDescriptor*>(array), has_stat,
                                     static_cast<const ArrayDescriptor*>(message), file, line);
  send_descriptor(*static_cast<ArrayDescriptor*>(array), {file, line});
  return status;
}

// Transfers. The addresses tell the direction, so the mode is not needed.

void _FortranACUFDataTransferPtrPtr(void* to, const void* from, size_t bytes, uint32_t /*mode*/,
                                    const char* file, int line) {
  require(with_session(kWork, [&](Session& session) { return session.copy(to, from, bytes); }),
          {file, line});
}

void _FortranACUFDataTransferDescDesc(void* to, const void* from, uint32_t /*mode*/,
                                      const char* file, int line) {
  reallocate_like(*static_cast<ArrayDescriptor*>(to), *static_cast<const ArrayDescriptor*>(from),
                  {file, line});
  assign_or_end(*static_cast<ArrayDescriptor*>(to), *static_cast<const ArrayDescriptor*>(from),
                {file, line});
}

void _FortranACUFDataTransferGlobalDescDesc(void* to, const void* from, uint32_t mode,
                                            const char* file, int line) {
  _FortranACUFDataTransferDescDesc(to, from, mode, file, line);
  send_descriptor(*static_cast<ArrayDescriptor*>(to), {file, line});
}

void _FortranACUFDataTransferDescDescNoRealloc(void* to, const void* from, uint32_t /*mode*/,
                                               const char* file, int line) {
  assign_or_end(*static_cast<ArrayDescriptor*>(to), *static_cast<const ArrayDescriptor*>(from),
                {file, line});
}

void _FortranACUFDataTransferCstDesc(void* to, const void* scalar, uint32_t /*mode*/,
                                     const char* file, int line) {
  assign_or_end(*static_cast<ArrayDescriptor*>(to), *static_cast<const ArrayDescriptor*>(scalar),
                {file, line});
}

// Launches. Every stream is the default one, which orders work at least as strictly as asked.

void _FortranACUFLaunchKernel(const void* host_stub, intptr_t blocks_x, intptr_t blocks_y,
                              intptr_t blocks_z, intptr_t threads_x, intptr_t threads_y,
                              intptr_t threads_z, int64_t* /*stream*/, int32_t shared_bytes,
                              void** values, void** /*extra*/) {
  require(with_session(kWork, [&](Session& session) -> Status {
    const LaunchShape shape = TENURE_TRY(frontend::shape_of(
        {blocks_x, blocks_y, blocks_z}, {threads_x, threads_y, threads_z}, shared_bytes));
    return session.launch(*TENURE_TRY(Registry::get().find(host_stub)), shape, values);
  }));
}

/// A launch that fails ends the program, so one that goes on has had no error.
int cudagetlasterror_() { return 0; }

int cudadevicesynchronize_() {
  constexpr int kCudaErrorUnknown = 999;
  const Status waited =
      with_session(kRelease, [](Session& session) { return session.synchronize(); });
  report_failure(waited);
  return waited ? 0 : kCudaErrorUnknown;
}

}  // extern "C"
#pragma GCC visibility pop
