#include "common/device/stream.h"

#include "common/device/device.h"
#include "common/device/timed_stream.h"
#include "common/os/messages.h"

namespace tenure {
namespace {

Status check_shape(const LaunchShape& shape, const backend::KernelProperties& kernel,
                   const DeviceProperties& device) {
  if (shape.blocks.volume() == 0 || shape.threads.volume() == 0)
    return fail("the grid or the block is empty");
  if (shape.threads.volume() > kernel.max_threads_per_block)
    return fail("a block of {} threads is more than the kernel's limit of {}",
                shape.threads.volume(), kernel.max_threads_per_block);
  const uint64_t shared = uint64_t{kernel.static_shared_bytes} + shape.dynamic_shared_bytes;
  if (shared > device.shared_bytes_per_block)
    return fail("{} bytes of shared memory are more than the device's limit of {}", shared,
                device.shared_bytes_per_block);
  return {};
}

Status check_arguments(std::span<const Argument> arguments, std::span<const uint32_t> declared) {
  if (arguments.size() != declared.size())
    return fail("it takes {} arguments, and was given {}", declared.size(), arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i)
    if (arguments[i].size != declared[i] && arguments[i].size != Argument::kDeclaredSize)
      return fail("argument {} takes {} bytes, and was given {}", i, declared[i],
                  arguments[i].size);
  return {};
}

}  // namespace

Stream::Stream(Device& device, std::unique_ptr<backend::Stream> native)
    : device_(device),
      pending_(device.pending_work()),
      native_(
          on_device(events::is_heard() ? with_timing(std::move(native), device) : std::move(native),
                    device.label())),
      native_handle_(native_->native_handle()),
      is_synchronous_(device.properties().is_synchronous),
      lane_(*native_, device.label()) {}

void Stream::trace_transfer(const char* direction, DeviceAddress address, size_t bytes) const {
  print_trace(Topic::kCopy, "{} bytes {} {} on {}", bytes, direction, address, device_.label());
}

void Stream::explain_transfer(Status& failed, const char* direction, size_t bytes) const {
  failed = fail(failed.error(), "copying {} bytes {} {}", bytes, direction, device_.label());
}

Status Stream::copy(Device& destination, DeviceAddress to, DeviceAddress from, size_t bytes) {
  TENURE_TRACE(kCopy, "{} bytes from {} on {} to {} on {}", bytes, from, device_.label(), to,
               destination.label());
  if (bytes == 0)
    return {};
  return in_context(queued(native_->copy(destination.context(), to, from, bytes)),
                    "copying {} bytes from {} to {}", bytes, device_.label(), destination.label());
}

Status Stream::fill(DeviceRange range, Bytes pattern) {
  TENURE_TRACE(kCopy, "fill {} bytes at {} on {}", range.size, range.start, device_.label());
  if (range.size == 0)
    return {};
  return in_context(queued(native_->fill(range, pattern)), "filling {} bytes on {}", range.size,
                    device_.label());
}

Status Stream::launch(const backend::Launch& launch) {
  const LaunchShape& shape = launch.shape;
  const backend::KernelProperties& properties = launch.kernel.properties();
  TENURE_TRACE(kLaunch, "{} on {}: {} blocks of {} threads, {} arguments", properties.name,
               device_.label(), shape.blocks.volume(), shape.threads.volume(),
               launch.arguments.size());
  Device::Launches& launches = device_.launches_of_this_thread();
  launches.running.store(&launch.kernel, std::memory_order_relaxed);
  if (!is_synchronous_)
    lane_.kernel.store(&launch.kernel, std::memory_order_relaxed);
  const Status status = [&]() -> Status {
    TENURE_TRY(check_shape(shape, properties, device_.properties()));
    if (properties.parameter_sizes)
      TENURE_TRY(check_arguments(launch.arguments, *properties.parameter_sizes));
    return native_->launch(launch);
  }();
  note_queued();
  launches.running.store(nullptr, std::memory_order_release);
  if (!status) [[unlikely]]
    return fail(status.error(), "launching {} on {}", properties.name, device_.label());
  launches.count.fetch_add(1, std::memory_order_relaxed);
  return {};
}

Status Stream::record(Event& event) {
  event.marked_on_ = nullptr;
  return in_context(queued(native_->record(*event.native_)), "recording an event on {}",
                    device_.label());
}

Status Stream::reach(Event& event) {
  Stream* stream = event.marked_on_;
  if (stream == nullptr)
    return event.native_->synchronize();
  if (stream->pending_.has_finished(stream->lane_, event.marked_at_))
    return {};
  return stream->synchronize();
}

Status Stream::wait_for_other(Event& event) {
  if (event.marked_on_ != nullptr)
    return reach(event);
  return in_context(queued(native_->wait(*event.native_)), "queueing a wait for an event on {}",
                    device_.label());
}

Status Stream::synchronize() {
  if (is_synchronous_)
    return {};
  TENURE_TRACE(kStream, "waiting for stream {} on {}", DeviceAddress(native_handle_),
               device_.label());
  return in_context(pending_.wait(lane_), "waiting for work on {}", device_.label());
}

Result<bool> Stream::is_done() {
  if (is_synchronous_)
    return true;
  return in_context(pending_.poll(lane_), "polling work on {}", device_.label());
}

}  // namespace tenure
