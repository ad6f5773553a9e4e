#include "common/rpc/heap.h"

#include <algorithm>
#include <ranges>

namespace tenure::rpc {
namespace {

uint64_t room_for(uint64_t bytes) {
  return (std::max<uint64_t>(bytes, 1) + Heap::kAlignment - 1) & ~(Heap::kAlignment - 1);
}

}  // namespace

Heap::Heap(DeviceRange range) { add_gap(range.start, range.size & ~(kAlignment - 1)); }

std::optional<DeviceAddress> Heap::allocate(uint64_t bytes) {
  const uint64_t alignment = alignment_for(bytes);
  // Gaps are whole multiples of kAlignment, so one that holds `bytes` also holds their room.
  for (auto gap = gaps_by_size_.lower_bound({bytes, DeviceAddress()}); gap != gaps_by_size_.end();
       ++gap) {
    const auto [gap_bytes, gap_start] = *gap;
    const uint64_t padding = -gap_start.value() % alignment;
    if (padding > gap_bytes - bytes)
      continue;
    const DeviceAddress start = gap_start + padding;
    remove_gap(gaps_.find(gap_start));
    add_gap(gap_start, padding);
    add_gap(start + room_for(bytes), gap_bytes - padding - room_for(bytes));
    live_.emplace(start, bytes);
    return start;
  }
  return std::nullopt;
}

bool Heap::free(DeviceAddress address) {
  const auto block = live_.extract(address);
  if (block.empty())
    return false;
  uint64_t bytes = room_for(block.mapped());
  if (const auto after = gaps_.find(address + bytes); after != gaps_.end())
    bytes += remove_gap(after);
  if (auto before = gaps_.lower_bound(address); before != gaps_.begin()) {
    if (--before; before->first + before->second == address) {
      address = before->first;
      bytes += remove_gap(before);
    }
  }
  add_gap(address, bytes);
  return true;
}

std::vector<uint64_t> Heap::live_sizes() const {
  const auto sizes = std::views::values(live_);
  return {sizes.begin(), sizes.end()};
}

void Heap::add_gap(DeviceAddress start, uint64_t bytes) {
  if (bytes == 0)
    return;
  gaps_.emplace(start, bytes);
  gaps_by_size_.emplace(bytes, start);
}

uint64_t Heap::remove_gap(Gaps::iterator gap) {
  const auto [start, bytes] = *gap;
  gaps_by_size_.erase({bytes, start});
  gaps_.erase(gap);
  return bytes;
}

}  // namespace tenure::rpc
