#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <utility>
#include <vector>

#include "common/base/address_hash.h"
#include "common/base/spin_lock.h"
#include "runtime/mapping.h"

namespace tenure::runtime {

/// The mappings of one device, which never overlap, by host address. Thread-safe.
///
/// The address space is cut into granules, which are dealt out to shards, each a lock and a sorted
/// array. A mapping is listed in the shard of every granule that it touches, so one shard answers
/// for an address, and threads that map different data share no cache line. Listing a large mapping
/// many times costs little beside copying it. The lock of its first granule guards the mapping.
class MappingTable {
  struct Shard;

 public:
  /// A mapping or none, and a lock. Hold one at a time, and never across a call to a plugin.
  class Locked {
   public:
    Locked() = default;
    Locked(Locked&& other) noexcept
        : shard_(std::exchange(other.shard_, nullptr)),
          mapping_(other.mapping_),
          rank_(other.rank_) {}
    Locked& operator=(Locked&&) = delete;
    ~Locked() { unlock(); }

    explicit operator bool() const { return mapping_ != nullptr; }
    Mapping& operator*() const { return *mapping_; }
    Mapping* operator->() const { return mapping_; }

    void unlock() {
      if (shard_ != nullptr)
        std::exchange(shard_, nullptr)->lock.unlock();
    }

   private:
    friend MappingTable;
    explicit Locked(Shard& shard, Mapping* mapping = nullptr) : shard_(&shard), mapping_(mapping) {
      shard.lock.lock();
    }

    Shard* shard_ = nullptr;
    Mapping* mapping_ = nullptr;
    /// After a miss that kept its shard locked, where a new mapping goes.
    size_t rank_ = 0;
  };

  MappingTable() = default;
  ~MappingTable();

  /// The lowest mapping that overlaps `range`. For an empty range, the mapping that holds the
  /// address, or else a neighbour with the address between its storage and its base.
  [[gnu::always_inline]] Locked find(Range range) {
    Shard& shard = shard_of(range.begin);
    Locked found(shard);
    found.rank_ = shard.rank_with_hint(range.begin);
    found.mapping_ = shard.first_overlap(range, found.rank_);
    const bool is_answer = found
                               ? &shards_[found->shard] == &shard &&
                                     (found->host.begin <= range.begin || is_in_one_granule(range))
                               : is_settled_by_one_shard(range);
    if (is_answer) [[likely]]
      return found;
    found.unlock();
    // As a copy, so that the common case can keep `found` in registers.
    Locked elsewhere = find_across_shards(range);
    found.shard_ = std::exchange(elsewhere.shard_, nullptr);
    found.mapping_ = elsewhere.mapping_;
    return found;
  }

  /// Lists and owns `mapping`, unless another thread has listed an overlapping one meanwhile.
  /// `miss` is what find() gave for its range.
  bool insert(Locked miss, std::unique_ptr<Mapping>& mapping) {
    if (mapping->base != mapping->host.begin)
      note_distance_to_base(*mapping);
    if (miss.shard_ == nullptr)
      return insert_across_shards(mapping);
    mapping->shard = miss.shard_ - shards_.data();
    miss.shard_->add(*mapping.release(), miss.rank_);
    return true;
  }

  Locked lock(Mapping& mapping) { return Locked(shards_[mapping.shard], &mapping); }

  /// Hands `mapping` over to those who pin it.
  Locked unlist(Mapping& mapping) {
    if (!is_in_one_granule(mapping.host))
      remove_from_other_shards(mapping);
    Locked locked = lock(mapping);
    locked.shard_->remove(mapping);
    mapping.guarded.is_listed = false;
    return locked;
  }

  /// Visits each mapping once, under its lock, in no order.
  void for_each(const std::function<void(Mapping&)>& visit);

 private:
  static constexpr unsigned kGranuleBits = 14;
  /// A prime, since stacks and malloc's arenas lie powers of two apart.
  static constexpr size_t kShards = 1021;

  struct Slot {
    HostAddress begin;
    Mapping* mapping;
  };

  struct alignas(kCacheLine) Shard {
    /// The number of mappings that begin at or before `address`.
    size_t rank(HostAddress address) const {
      // Addresses are unpredictable, so this search has no branch that depends on them.
      if (slots.empty())
        return 0;
      const Slot* last = slots.data();
      for (size_t count = slots.size(); count > 1; count -= count / 2)
        last = last[count / 2].begin <= address ? last + count / 2 : last;
      return last - slots.data() + static_cast<size_t>(last->begin <= address);
    }

    /// In a long array, trying the last answer first saves most of the cache misses of a search.
    size_t rank_with_hint(HostAddress address) {
      uint16_t& hint = hints[hash_of(address) % hints.size()];
      if (hint > 0 && hint <= slots.size() && slots[hint - 1].begin <= address &&
          (hint == slots.size() || address < slots[hint].begin))
        return hint;
      const size_t found = rank(address);
      hint = static_cast<uint16_t>(found);
      return found;
    }

    Mapping* first_overlap(Range range) const { return first_overlap(range, rank(range.begin)); }
    Mapping* first_overlap(Range range, size_t next) const {
      if (next > 0 && range.begin < slots[next - 1].mapping->host.end)
        return slots[next - 1].mapping;
      return next < slots.size() && slots[next].begin < range.end ? slots[next].mapping : nullptr;
    }

    void add(Mapping& mapping, size_t position) {
      slots.emplace_back();
      std::move_backward(slots.begin() + position, slots.end() - 1, slots.end());
      slots[position] = {mapping.host.begin, &mapping};
    }

    void remove(const Mapping& mapping) {
      slots.erase(slots.begin() + rank(mapping.host.begin) - 1);
    }

    SpinLock lock;
    std::vector<Slot> slots;
    std::array<uint16_t, 16> hints{};
  };
  static_assert(sizeof(Shard) == kCacheLine);

  static bool is_in_one_granule(Range range) {
    return range.begin >> kGranuleBits == (range.end - 1) >> kGranuleBits;
  }

  bool is_settled_by_one_shard(Range range) const {
    if (range.empty())
      return range.begin == 0 || farthest_base_.load(std::memory_order_relaxed) == 0;
    return is_in_one_granule(range);
  }

  Shard& shard_of(HostAddress address) { return shards_[(address >> kGranuleBits) % kShards]; }

  /// Visits the shards that `range` touches in the order of their locks, which is by index.
  template <class Visit>
  void for_each_shard(Range range, Visit visit);

  void note_distance_to_base(const Mapping& mapping);
  bool insert_across_shards(std::unique_ptr<Mapping>& mapping);
  void remove_from_other_shards(const Mapping& mapping);
  Locked find_across_shards(Range range);
  Locked find_by_base(HostAddress address);
  Locked lock_mapping_at(HostAddress begin);

  std::array<Shard, kShards> shards_;
  /// The most bytes that ever lay between a mapping and its base: how far a search for one goes.
  std::atomic<size_t> farthest_base_ = 0;
};

}  // namespace tenure::runtime
