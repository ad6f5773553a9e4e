#include "runtime/mapping_table.h"

#include <mutex>
#include <optional>

namespace tenure::runtime {
namespace {

size_t distance_to_base(const Mapping& mapping) {
  if (mapping.base < mapping.host.begin)
    return mapping.host.begin - mapping.base;
  return mapping.base >= mapping.host.end ? mapping.base - mapping.host.end + 1 : 0;
}

}  // namespace

template <class Visit>
void MappingTable::for_each_shard(Range range, Visit visit) {
  const size_t granule = range.begin >> kGranuleBits;
  const size_t count = std::min(((range.end - 1) >> kGranuleBits) - granule + 1, kShards);
  const size_t first = granule % kShards;
  for (size_t wrapped = 0; wrapped + kShards < first + count; ++wrapped)
    visit(shards_[wrapped]);
  for (size_t index = first; index < std::min(first + count, kShards); ++index)
    visit(shards_[index]);
}

MappingTable::~MappingTable() {
  std::vector<std::unique_ptr<Mapping>> owned;
  for_each([&](Mapping& mapping) { owned.emplace_back(&mapping); });
}

void MappingTable::note_distance_to_base(const Mapping& mapping) {
  const size_t distance = distance_to_base(mapping);
  for (size_t farthest = farthest_base_.load(std::memory_order_relaxed); farthest < distance;)
    farthest_base_.compare_exchange_weak(farthest, distance, std::memory_order_relaxed);
}

bool MappingTable::insert_across_shards(std::unique_ptr<Mapping>& mapping) {
  const Range range = mapping->host;
  mapping->shard = &shard_of(range.begin) - shards_.data();
  bool is_free = true;
  for_each_shard(range, [&](Shard& shard) {
    shard.lock.lock();
    is_free = is_free && shard.first_overlap(range) == nullptr;
  });
  if (is_free) {
    Mapping& listed = *mapping.release();
    for_each_shard(range, [&](Shard& shard) { shard.add(listed, shard.rank(range.begin)); });
  }
  for_each_shard(range, [](Shard& shard) { shard.lock.unlock(); });
  return is_free;
}

// It is leaving, so whoever finds it in a remaining shard waits or takes it for absent.
void MappingTable::remove_from_other_shards(const Mapping& mapping) {
  for_each_shard(mapping.host, [&](Shard& shard) {
    const std::lock_guard lock(shard.lock);
    if (&shard != &shards_[mapping.shard])
      shard.remove(mapping);
  });
}

void MappingTable::for_each(const std::function<void(Mapping&)>& visit) {
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.lock);
    for (const Slot& slot : shard.slots)
      if (&shard_of(slot.begin) == &shard)
        visit(*slot.mapping);
  }
}

MappingTable::Locked MappingTable::lock_mapping_at(HostAddress begin) {
  Locked found(shard_of(begin));
  Mapping* mapping = found.shard_->first_overlap(Range::at(begin));
  if (mapping != nullptr && mapping->host.begin == begin)
    found.mapping_ = mapping;
  return found;
}

MappingTable::Locked MappingTable::find_across_shards(Range range) {
  const Range bytes{range.begin, std::max(range.end, range.begin + 1)};
  // Only one lock is held at a time, so the mapping may be gone when its own lock is reached.
  for (;;) {
    std::optional<HostAddress> lowest;
    const auto search = [&](Shard& shard) {
      const std::lock_guard lock(shard.lock);
      if (const Mapping* mapping = shard.first_overlap(bytes))
        lowest = std::min(mapping->host.begin, lowest.value_or(UINTPTR_MAX));
    };
    search(shard_of(bytes.begin));
    if (!lowest || *lowest > bytes.begin)
      for_each_shard(bytes, search);
    if (!lowest)
      return range.empty() ? find_by_base(range.begin) : Locked();
    if (Locked found = lock_mapping_at(*lowest); found && found->host.overlaps(bytes))
      return found;
  }
}

MappingTable::Locked MappingTable::find_by_base(HostAddress address) {
  const size_t reach = farthest_base_.load(std::memory_order_relaxed);
  const Range nearby{address - std::min(reach + 1, address),
                     address + std::min(reach + 1, UINTPTR_MAX - address)};
  std::optional<HostAddress> below;
  std::optional<HostAddress> above;
  for_each_shard(nearby, [&](Shard& shard) {
    const std::lock_guard lock(shard.lock);
    const size_t next = shard.rank(address);
    if (next > 0)
      below = std::max(shard.slots[next - 1].begin, below.value_or(0));
    if (next < shard.slots.size())
      above = std::min(shard.slots[next].begin, above.value_or(UINTPTR_MAX));
  });
  if (below)
    if (Locked found = lock_mapping_at(*below); found && address <= found->base)
      return found;
  if (above)
    if (Locked found = lock_mapping_at(*above); found && address >= found->base)
      return found;
  return {};
}

}  // namespace tenure::runtime
