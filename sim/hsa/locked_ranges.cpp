#include "sim/hsa/locked_ranges.h"

#include <algorithm>

namespace tenure::sim::hsa {

void LockedRanges::add(AllocationPtr range) {
  const auto host = reinterpret_cast<uintptr_t>(range->data);
  const std::lock_guard lock(mutex_);
  longest_ = std::max(longest_, range->bytes);
  ranges_.emplace(host, std::move(range));
}

AllocationPtr LockedRanges::remove(const void* host) {
  const std::lock_guard lock(mutex_);
  const auto [first, last] = ranges_.equal_range(reinterpret_cast<uintptr_t>(host));
  return first == last ? nullptr : std::move(ranges_.extract(std::prev(last)).mapped());
}

AllocationPtr LockedRanges::find(const void* host) const {
  const auto address = reinterpret_cast<uintptr_t>(host);
  const std::lock_guard lock(mutex_);
  for (auto range = std::make_reverse_iterator(ranges_.upper_bound(address));
       range != ranges_.rend() && address - range->first < longest_; ++range)
    if (address - range->first < range->second->bytes)
      return range->second;
  return nullptr;
}

void LockedRanges::clear() {
  const std::lock_guard lock(mutex_);
  ranges_.clear();
}

}  // namespace tenure::sim::hsa
