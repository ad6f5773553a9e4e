#pragma once

#include <optional>

#include "common/events/events.h"
#include "common/openmp/region.h"

namespace tenure::runtime {

/// What one construct or routine asks of a device, in order, during visits to its plugin. It
/// borrows a stream when there is something to queue, and tells listeners of each operation.
///
/// wait() must come before the end, and host memory that the work names must last until then.
class DeviceWork {
 public:
  /// Whose data it is: see events::Operation.
  struct Subject {
    const char* name;
    bool is_mapped;
  };

  /// `construct` is null unless someone listens.
  DeviceWork(Device& device, int number, events::Construct* construct = nullptr)
      : device_(device),
        stream_(device.immediate_stream()),
        construct_(construct),
        number_(number) {}
  DeviceWork(const DeviceWork&) = delete;

  Device& device() const { return device_; }
  events::Construct* construct() const { return construct_; }
  /// Always true on a synchronous device.
  bool is_idle() const { return !has_borrowed_; }

  /// For a copy of `host`.
  Result<DeviceAddress> allocate(Range host, Placement placement, Subject subject) {
    if (construct_ != nullptr) [[unlikely]]
      return allocate_aloud(host, MemoryKind::kDevice, Requester::kRuntime, placement, subject);
    return device_.allocate(host.size(), MemoryKind::kDevice, Requester::kRuntime, placement);
  }
  Result<DeviceAddress> allocate_for_program(size_t bytes, MemoryKind kind) {
    if (construct_ != nullptr) [[unlikely]]
      return allocate_aloud({0, bytes}, kind, Requester::kProgram, {}, {});
    return device_.allocate(bytes, kind, Requester::kProgram);
  }
  Status free(DeviceAddress address, Subject subject = {}) {
    return construct_ == nullptr ? device_.free(address) : free_aloud(address, subject);
  }

  Status upload(DeviceAddress to, Range from, Subject subject = {}) {
    return transfer(events::Work::kToDevice, from, to, subject,
                    [&](Stream& stream) { return device_.send(stream, to, from); });
  }
  Status download(Range to, DeviceAddress from, Subject subject = {}) {
    return transfer(events::Work::kFromDevice, to, from, subject,
                    [&](Stream& stream) { return device_.fetch(stream, to, from); });
  }
  /// One upload or download to listeners, which `copy(stream)` makes in its own way.
  template <class Copy>
  Status transfer(events::Work direction, Range host, DeviceAddress device, Subject subject,
                  Copy copy) {
    return queue(copy, [&] { return describe(direction, host, device, subject); });
  }
  /// The driver must allow it.
  Status copy_to(DeviceWork& destination, DeviceAddress to, DeviceAddress from, size_t bytes);
  Status fill(DeviceRange range, std::byte value);
  Status launch(const openmp::Region& region, const openmp::LaunchRequest& request,
                openmp::Region::Arguments arguments) {
    return queue([&](Stream& stream) { return region.launch(stream, request, arguments); },
                 [&] {
                   return events::Operation{.work = events::Work::kKernel,
                                            .to = here({}),
                                            .requested_teams = request.teams};
                 });
  }
  /// For what the runtime does by itself, such as an association.
  void announce(events::Work work, Range host, DeviceAddress device) const;

  /// An event that follows the work so far. The caller gives it back to the device.
  Result<Event*> record();
  /// Later work waits for `event`. The host does not.
  Status follow(Event& event) { return TENURE_TRY(stream())->wait(event); }

  Result<bool> is_done() { return has_borrowed_ ? stream_->is_done() : true; }
  Status wait() { return has_borrowed_ ? wait_and_return_stream() : Status(); }
  /// Waits even if queueing failed, and returns the first error.
  Status finish(const Status& queued) {
    const Status waited = wait();
    return queued ? waited : queued;
  }

 private:
  /// Tells of an operation's beginning and end, and makes it the cause of what the device does.
  class Announcement {
   public:
    Announcement(events::Construct& construct, const events::Operation& operation);
    Announcement(const Announcement&) = delete;
    ~Announcement();

    events::Operation operation;

   private:
    const events::Operation* outer_;
  };

  events::Operation::Place here(DeviceAddress address) const { return {number_, address.value()}; }
  /// Something between the host and the device.
  events::Operation describe(events::Work work, Range host, DeviceAddress device,
                             Subject subject) const;

  Result<Stream*> stream() {
    if (stream_ == nullptr) [[unlikely]] {
      stream_ = TENURE_TRY(device_.acquire_stream());
      has_borrowed_ = true;
    }
    return stream_;
  }

  template <class Work, class Describe>
  Status queue(Work work, Describe describe) {
    Stream& borrowed = *TENURE_TRY(stream());
    if (construct_ == nullptr) [[likely]]
      return work(borrowed);
    const Announcement announcement(*construct_, describe());
    return work(borrowed);
  }

  Result<DeviceAddress> allocate_aloud(Range host, MemoryKind kind, Requester requester,
                                       Placement placement, Subject subject);
  Status free_aloud(DeviceAddress address, Subject subject);
  Status wait_and_return_stream();

  Device& device_;
  Stream* stream_;
  events::Construct* const construct_;
  const int number_;
  bool has_borrowed_ = false;
};

/// Tells listeners of a construct's beginning, and keeps it for them until end().
class Observation {
 public:
  /// `clauses` become the construct's.
  Observation(const events::Construct& construct, std::vector<events::Item> clauses = {});
  Observation(const Observation&) = delete;

  events::Construct& construct() { return construct_; }
  void end() { events::emit(&events::Listener::construct_ended, construct_); }

 private:
  std::vector<events::Item> clauses_;
  events::Construct construct_;
};

}  // namespace tenure::runtime
