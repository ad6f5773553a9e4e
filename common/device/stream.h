#pragma once

#include <memory>
#include <span>

#include "common/device/backend.h"
#include "common/device/event_pool.h"
#include "common/device/on_device.h"
#include "common/device/pending_work.h"

namespace tenure {

class Device;

/// Work that runs in order on one device, with the contracts of backend::Stream. This adds what is
/// the same everywhere: checks, tracing, errors that name the operation, and PendingWork's record.
class Stream {
 public:
  Stream(Device& device, std::unique_ptr<backend::Stream> native);

  Device& device() const { return device_; }
  void* native_handle() const { return native_handle_; }

  Status upload(DeviceAddress to, Bytes from) {
    return transfer("to", to, from.size(), [&] { return native_->upload(to, from); });
  }
  Status download(std::span<std::byte> to, DeviceAddress from) {
    return transfer("from", from, to.size(), [&] { return native_->download(to, from); });
  }
  Status copy(Device& destination, DeviceAddress to, DeviceAddress from, size_t bytes);
  Status fill(DeviceRange range, Bytes pattern);
  Status launch(const backend::Launch& launch);

  Status record(Event& event);
  /// Like record, with no driver call, for an event that is rarely waited for. The price is that a
  /// wait from another stream, while this one is unfinished, blocks its thread until it finishes.
  void mark(Event& event) {
    event.marked_at_.store(pending_.now(), std::memory_order_relaxed);
    event.marked_on_.store(this, std::memory_order_release);
  }
  Status wait(Event& event) { return event.marked_on_ == this ? Status() : wait_for_other(event); }
  /// Blocks this thread until the event has been reached.
  static Status reach(Event& event);

  Status synchronize();
  Result<bool> is_done();

 private:
  /// Called whatever the outcome, since a failed operation may have been queued in part.
  void note_queued() {
    if (!is_synchronous_)
      pending_.note_queued(lane_);
  }
  Status queued(Status outcome) {
    note_queued();
    return outcome;
  }

  /// `direction` is "to" or "from" the device.
  template <class Queue>
  Status transfer(const char* direction, DeviceAddress address, size_t bytes, Queue queue) {
    if (is_traced(Topic::kCopy)) [[unlikely]]
      trace_transfer(direction, address, bytes);
    Status status = bytes != 0 ? queue() : Status();
    if (bytes != 0)
      note_queued();
    if (!status) [[unlikely]]
      explain_transfer(status, direction, bytes);
    return status;
  }
  void trace_transfer(const char* direction, DeviceAddress address, size_t bytes) const;
  void explain_transfer(Status& failed, const char* direction, size_t bytes) const;
  Status wait_for_other(Event& event);

  Device& device_;
  PendingWork& pending_;
  const OnDevice<backend::Stream> native_;
  void* const native_handle_;
  const bool is_synchronous_;
  PendingWork::Lane lane_;
};

}  // namespace tenure
