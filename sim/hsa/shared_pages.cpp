#include "sim/hsa/shared_pages.h"

namespace tenure::sim::hsa {

std::vector<AllocationPtr> SharedPages::open(Address start, uint64_t bytes, DeviceSet gpus) {
  const Address end = start + bytes;
  for (uint64_t page = start / kPage; page * kPage < end; ++page)
    pages_[page] |= gpus;

  std::vector<AllocationPtr> pieces;
  while (start < end) {
    AllocationPtr piece = memory_.find(start, end - start);
    if (!piece || piece->base > start) {
      piece =
          memory_.register_host(reinterpret_cast<void*>(start), (piece ? piece->base : end) - start,
                                gpus, Memory::HostAddress::kSame);
      if (!piece)  // Another thread has just allocated there.
        continue;
      --live_locks_;
    }
    start = piece->base + piece->bytes;
    if (piece->kind == MemoryKind::kRegistered) {
      piece->accessible |= gpus;
      ++uses_[piece];
      pieces.push_back(std::move(piece));
    }
  }
  return pieces;
}

void SharedPages::open_for_good(Address start, uint64_t bytes, DeviceSet gpus) {
  const std::lock_guard guard(mutex_);
  open(start, bytes, gpus);
}

void SharedPages::lock(Address start, uint64_t bytes, DeviceSet gpus) {
  const std::lock_guard guard(mutex_);
  locks_.emplace(start, open(start, bytes, gpus));
  ++live_locks_;
}

bool SharedPages::unlock(Address start) {
  const std::lock_guard guard(mutex_);
  const auto [first, last] = locks_.equal_range(start);
  if (first == last)
    return false;
  const auto newest = locks_.extract(std::prev(last));
  --live_locks_;
  for (const AllocationPtr& piece : newest.mapped()) {
    if (--uses_[piece] != 0)
      continue;
    uses_.erase(piece);
    live_locks_ += memory_.free(*piece) ? 1 : 0;
  }
  return true;
}

void SharedPages::clear() {
  const std::lock_guard guard(mutex_);
  pages_.clear();
  locks_.clear();
  uses_.clear();
}

SharedPages::Counts SharedPages::count(Address start, uint64_t bytes, int device) const {
  const uint64_t first = start / kPage;
  const uint64_t last = (start + bytes - 1) / kPage;
  Counts counts{.all = last - first + 1};
  const std::lock_guard guard(mutex_);
  for (auto page = pages_.lower_bound(first); page != pages_.end() && page->first <= last; ++page) {
    ++counts.known;
    counts.open += (page->second & only_device(device)) != 0;
  }
  return counts;
}

}  // namespace tenure::sim::hsa
