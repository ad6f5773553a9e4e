#include "common/device/pinned_ranges.h"

namespace tenure {

PinnedRanges::Pins::iterator PinnedRanges::first_ending_above(const std::byte* address) {
  const auto above = pins_.upper_bound(address);
  return above != pins_.begin() && std::prev(above)->second.end > address ? std::prev(above)
                                                                          : above;
}

Result<DeviceAddress> PinnedRanges::pin(std::span<std::byte> memory) {
  if (memory.empty())
    return fail("the range is empty");
  const std::byte* start = memory.data();
  const std::byte* end = start + memory.size();

  const std::lock_guard guard(mutex_);
  auto pin = first_ending_above(start);
  if (pin == pins_.end() || pin->first >= end) {
    auto pinned = on_device(TENURE_TRY(context_.pin(memory)), label_);
    pin = pins_.emplace(start, Pin{std::move(pinned), end, pending_.now()}).first;
  } else if (start < pin->first || end > pin->second.end) {
    return fail("it overlaps the {} bytes already pinned at {} without lying inside them",
                pin->second.end - pin->first, DeviceAddress(pin->first));
  }
  ++pin->second.sharers[start];
  return pin->second.memory->address() + (start - pin->first);
}

bool PinnedRanges::unpin(const std::byte* start) {
  std::unique_lock guard(mutex_);
  auto pin = first_ending_above(start);
  if (pin != pins_.end() && pin->second.sharers.size() == 1) {
    // The pin stays listed meanwhile, or a new one would be made over it.
    const PendingWork::Time pinned = pin->second.pinned;
    guard.unlock();
    pending_.wait_for_users(pinned);
    guard.lock();
    pin = first_ending_above(start);
  }
  if (pin == pins_.end() || !pin->second.sharers.contains(start))
    return false;

  auto& sharers = pin->second.sharers;
  if (--sharers[start] == 0)
    sharers.erase(start);
  if (sharers.empty())
    pins_.erase(pin);
  return true;
}

std::optional<DeviceAddress> PinnedRanges::address_of(Bytes memory) {
  const std::lock_guard guard(mutex_);
  const auto pin = first_ending_above(memory.data());
  if (pin == pins_.end() || pin->first > memory.data() ||
      pin->second.end < memory.data() + memory.size())
    return std::nullopt;
  return pin->second.memory->address() + (memory.data() - pin->first);
}

std::vector<size_t> PinnedRanges::sizes() {
  const std::lock_guard guard(mutex_);
  std::vector<size_t> sizes;
  sizes.reserve(pins_.size());
  for (const auto& [start, pin] : pins_)
    sizes.push_back(pin.end - start);
  return sizes;
}

}  // namespace tenure
