#pragma once

#include "common/process/owner.h"
#include "runtime/device.h"
#include "runtime/info.h"

namespace tenure::runtime {

struct DestroyEvent {
  using Handle = void*;
  static constexpr Resource kKind = Resource::kEvent;
  Status operator()(void* event) const {
    return device->plugin().check(device->plugin().destroy_event(device->index(), event));
  }
  const Device* device = nullptr;
};
using Event = Owner<DestroyEvent>;

/// Work on one device, in order. The plugin lends a stream when there is some, and takes it back in
/// wait(), which must come before the end. Host memory that the work names must last until then.
class Queue {
 public:
  explicit Queue(const Device& device) : device_(device) {}
  Queue(const Queue&) = delete;

  /// Always true on a synchronous device.
  bool is_idle() const { return async_.queue == nullptr; }

  /// `name` is a list item's, for LIBOMPTARGET_INFO.
  Status to_device(DeviceAddress to, Range from, const char* name = nullptr) {
    TENURE_INFO(kCopies, device_.number(),
                "Copying data from host to device, HstPtr={}, TgtPtr={}, Size={}, Name={}",
                as_pointer(from.begin), as_pointer(to), from.size(), info_name(name));
    return plugin().check(plugin().data_submit_async(device_.index(), as_pointer(to),
                                                     as_pointer(from.begin), from.size(), &async_));
  }

  Status to_host(Range to, DeviceAddress from, const char* name = nullptr) {
    TENURE_INFO(kCopies, device_.number(),
                "Copying data from device to host, TgtPtr={}, HstPtr={}, Size={}, Name={}",
                as_pointer(from), as_pointer(to.begin), to.size(), info_name(name));
    return plugin().check(plugin().data_retrieve_async(device_.index(), as_pointer(to.begin),
                                                       as_pointer(from), to.size(), &async_));
  }

  Status launch(void* kernel, void* const* arguments, const ptrdiff_t* offsets,
                const tgt_kernel_args& shape) {
    return plugin().check(
        plugin().launch_kernel(device_.index(), kernel, arguments, offsets, &shape, &async_));
  }

  /// An event that follows the work so far.
  Result<Event> mark() { return record_event(device_, async_); }

  /// Later work waits for `event`. The host does not.
  Status follow(void* event) {
    return plugin().check(plugin().wait_event(device_.index(), event, &async_));
  }

  Status wait() {
    if (is_idle())
      return {};
    return plugin().check(plugin().synchronize(device_.index(), &async_));
  }

  /// Waits even if queueing failed, and returns the first error.
  Status finish(const Status& queued) {
    const Status waited = wait();
    return queued ? waited : queued;
  }

  static Result<Event> record_event(const Device& device, tgt_async_info& async) {
    const Plugin& plugin = device.plugin();
    void* handle = nullptr;
    TENURE_TRY(plugin.check(plugin.create_event(device.index(), &handle)));
    Event event(handle, {&device});
    TENURE_TRY(plugin.check(plugin.record_event(device.index(), handle, &async)));
    return event;
  }

 private:
  const Plugin& plugin() const { return device_.plugin(); }

  const Device& device_;
  tgt_async_info async_{};
};

}  // namespace tenure::runtime
