#include "frontends/cuda_fortran/session.h"

#include <pthread.h>

#include <algorithm>

#include "frontends/shared/launch.h"
#include "frontends/shared/transfer.h"

namespace tenure::cuda_fortran {
namespace {

/// The frames of this thread's callers.
DeviceRange callers_stack() {
  static thread_local const DeviceAddress top = [] {
    pthread_attr_t attributes;
    void* lowest = nullptr;
    size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &lowest, &bytes);
      pthread_attr_destroy(&attributes);
    }
    return DeviceAddress(lowest) + bytes;
  }();
  const DeviceAddress here(__builtin_frame_address(0));
  return {here, here < top ? top.value() - here.value() : 0};
}

}  // namespace

std::string Location::text() const {
  return file != nullptr ? fmt::format("{}:{}", file, line) : std::string();
}

Result<Session*> Session::of(DeviceInfo& info) {
  // No call gets this far once the plugin has closed, so the pointer is never stale.
  static constinit std::atomic<Session*> session = nullptr;
  static constinit std::mutex starting;
  if (Session* started = session) [[likely]]
    return started;
  const std::lock_guard guard(starting);
  if (session == nullptr) {
    Device& device = *TENURE_TRY(info.device(0));
    std::unique_ptr<Session> made(new Session(info, *TENURE_TRY(device.acquire_stream())));
    session = made.get();
    device.attach(std::move(made));
  }
  return session.load();
}

Session::~Session() {
  for (const auto& [address, block] : blocks_) {
    device_.note_reclaimed({.kind = name_of(Resource::kAllocation),
                            .bytes = block.bytes,
                            .variable = std::string(block.what),
                            .location = block.location.text()});
    report_failure(device_.free(address));
  }
  device_.release(stream_);
}

Result<std::byte*> Session::allocate(size_t bytes, MemoryKind kind, std::string_view what,
                                     Location location) {
  const DeviceAddress address = TENURE_TRY(device_.allocate(bytes, kind));
  const std::lock_guard guard(blocks_mutex_);
  blocks_.emplace(address, Block{bytes, what, location});
  return address.pointer();
}

Status Session::free(const void* address) {
  if (const std::lock_guard guard(blocks_mutex_); blocks_.erase(DeviceAddress(address)) == 0)
    return fail("{} is not a live allocation", DeviceAddress(address));
  return device_.free(DeviceAddress(address));
}

Result<Module*> Session::load(const Registry::Symbol& symbol) {
  const std::lock_guard guard(queueing_);
  if (!modules_.contains(symbol.image)) {
    const Image image = TENURE_TRY(Image::parse(std::as_bytes(std::span(*symbol.image))));
    modules_.emplace(symbol.image, TENURE_TRY(device_.load(image)));
  }
  return modules_[symbol.image];
}

Result<DeviceRange> Session::find_variable(const Registry::Symbol& variable) {
  const std::optional<DeviceRange> found =
      TENURE_TRY(TENURE_TRY(load(variable))->find_global(variable.name));
  if (!found)
    return fail("the device has no variable {}", variable.name);
  const std::lock_guard guard(blocks_mutex_);
  return variables_[found->start] = *found;
}

bool Session::is_in_variable(const void* address) {
  const std::lock_guard guard(blocks_mutex_);
  const auto after = variables_.upper_bound(DeviceAddress(address));
  return after != variables_.begin() && std::prev(after)->second.contains(DeviceAddress(address));
}

// flang passes a section's descriptor on the host's stack, which the device cannot reach. An
// allocatable's own is managed, but DEALLOCATE clears it without waiting for the kernel.
const ArrayDescriptor* Session::descriptor_to_snapshot(DeviceAddress address) {
  if (const DeviceRange stack = callers_stack(); stack.contains(address))
    return ArrayDescriptor::recognise({address.pointer(), (stack.start + stack.size).pointer()});
  const std::lock_guard guard(blocks_mutex_);
  const auto block = blocks_.find(address);
  if (block == blocks_.end() || block->second.what != kDescriptorName)
    return nullptr;
  const ArrayDescriptor* descriptor =
      ArrayDescriptor::recognise({address.pointer(), block->second.bytes});
  return descriptor != nullptr && descriptor->is_allocatable() ? descriptor : nullptr;
}

Status Session::launch(const Registry::Symbol& registered, const LaunchShape& shape,
                       void** values) {
  const backend::Kernel& kernel =
      *TENURE_TRY(TENURE_TRY(load(registered))->kernel(registered.name));
  const auto& declared = kernel.properties().parameter_sizes;
  if (!declared)
    return fail("flang does not count a kernel's arguments, and drivers before CUDA 12.4 cannot");

  std::vector<Buffer> snapshots;
  frontend::KernelArguments arguments({values, declared->size()});
  TENURE_TRY(arguments.replace_addresses(kernel, [&](DeviceAddress given) -> Result<DeviceAddress> {
    const ArrayDescriptor* descriptor = descriptor_to_snapshot(given);
    if (descriptor == nullptr)
      return given;
    const Bytes bytes = descriptor->bytes();
    snapshots.push_back(TENURE_TRY(device_.allocate_buffer(bytes.size(), MemoryKind::kManaged)));
    std::ranges::copy(bytes, snapshots.back().address().pointer());
    return snapshots.back().address();
  }));
  const std::lock_guard guard(queueing_);
  return stream_.launch({kernel, shape, arguments.list()});
}

// On a stream of its own, so that no lock is held while it waits.
Status Session::copy(void* to, const void* from, size_t bytes) {
  TENURE_TRY(stream_.synchronize());
  if (is_in_variable(from)) {
    std::vector<std::byte> staged(bytes);
    TENURE_TRY(device_.download_and_wait(staged, DeviceAddress(from)));
    return copy(to, staged.data(), bytes);
  }
  if (is_in_variable(to)) {
    std::vector<std::byte> staged(bytes);
    TENURE_TRY(copy(staged.data(), from, bytes));
    return device_.upload_and_wait(DeviceAddress(to), staged);
  }
  return device_.run_and_wait(
      [&](Stream& stream) { return frontend::copy(info_, stream, to, from, bytes); });
}

}  // namespace tenure::cuda_fortran
