#include "sim/hsa/shared_pages.h"

namespace tenure::sim::hsa {

void SharedPages::open(Address start, uint64_t bytes, DeviceSet gpus) {
  const std::lock_guard lock(mutex_);
  for (uint64_t page = start / kPage; page * kPage < start + bytes; ++page)
    pages_[page] |= gpus;
}

void SharedPages::clear() {
  const std::lock_guard lock(mutex_);
  pages_.clear();
}

SharedPages::Counts SharedPages::count(Address start, uint64_t bytes, int device) const {
  const uint64_t first = start / kPage;
  const uint64_t last = (start + bytes - 1) / kPage;
  Counts counts{.all = last - first + 1};
  const std::lock_guard lock(mutex_);
  for (auto page = pages_.lower_bound(first); page != pages_.end() && page->first <= last; ++page) {
    ++counts.known;
    counts.open += (page->second & only_device(device)) != 0;
  }
  return counts;
}

}  // namespace tenure::sim::hsa
