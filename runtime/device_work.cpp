#include "runtime/device_work.h"

#include <unistd.h>

namespace tenure::runtime {

using events::Listener;
using events::Operation;
using events::Work;

DeviceWork::Announcement::Announcement(events::Construct& construct, const Operation& operation)
    : operation(operation), outer_(events::current_operation()) {
  this->operation.construct = &construct;
  events::emit(&Listener::operation_began, this->operation);
  this->operation.start = events::Clock::now();
  events::current_operation() = &this->operation;
}

DeviceWork::Announcement::~Announcement() {
  events::current_operation() = outer_;
  events::emit(&Listener::operation_ended, operation);
}

Result<DeviceAddress> DeviceWork::allocate_aloud(Range host, MemoryKind kind, Requester requester,
                                                 Placement placement, Subject subject) {
  Announcement announcement(*construct_, describe(Work::kAllocation, host, {}, subject));
  const Result<DeviceAddress> address = device_.allocate(host.size(), kind, requester, placement);
  announcement.operation.to = here(address.value_or(DeviceAddress()));
  return address;
}

Status DeviceWork::free_aloud(DeviceAddress address, Subject subject) {
  const std::optional<MemoryPool::Allocation> found = device_.find_allocation(address);
  // Listeners hear only of a free that will work.
  if (!found || found->range.start != address)
    return device_.free(address);
  const Announcement announcement(
      *construct_,
      {Work::kFree, found->range.size, here(address), {}, subject.name, subject.is_mapped});
  return device_.free(address);
}

Status DeviceWork::copy_to(DeviceWork& destination, DeviceAddress to, DeviceAddress from,
                           size_t bytes) {
  return queue(
      [&](Stream& stream) { return stream.copy(destination.device_, to, from, bytes); },
      [&] { return Operation{Work::kBetweenDevices, bytes, here(from), destination.here(to)}; });
}

Status DeviceWork::fill(DeviceRange range, std::byte value) {
  return queue([&](Stream& stream) { return stream.fill(range, bytes_of(value)); },
               [&] { return Operation{Work::kFill, range.size, {}, here(range.start)}; });
}

Operation DeviceWork::describe(Work work, Range host, DeviceAddress device, Subject subject) const {
  Operation operation{work,         host.size(),  {events::kHost, host.begin},
                      here(device), subject.name, subject.is_mapped};
  if (work == Work::kFromDevice)
    std::swap(operation.from, operation.to);
  return operation;
}

void DeviceWork::announce(Work work, Range host, DeviceAddress device) const {
  if (construct_ != nullptr)
    const Announcement announcement(*construct_, describe(work, host, device, {}));
}

Result<Event*> DeviceWork::record() {
  Event* const event = TENURE_TRY(device_.acquire_event());
  TENURE_TRY(TENURE_TRY(stream())->record(*event));
  return event;
}

Status DeviceWork::wait_and_return_stream() {
  Stream& borrowed = *std::exchange(stream_, nullptr);
  has_borrowed_ = false;
  Status waited = borrowed.synchronize();
  device_.release(borrowed);
  return waited;
}

Observation::Observation(const events::Construct& construct, std::vector<events::Item> clauses)
    : clauses_(std::move(clauses)), construct_(construct) {
  static constinit std::atomic<uint64_t> last_id = 0;
  construct_.clauses = clauses_;
  construct_.id = ++last_id;
  construct_.thread = gettid();
  construct_.start = events::Clock::now();
  events::emit(&Listener::construct_began, construct_);
}

}  // namespace tenure::runtime
