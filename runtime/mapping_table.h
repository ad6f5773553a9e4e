#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <utility>
#include <vector>

#include "common/basics/spin_lock.h"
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
        : shard_(std::exchange(other.shard_, nullptr)), mapping_(other.mapping_) {}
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
  };

  MappingTable() = default;
  ~MappingTable();

  /// The lowest mapping that overlaps `range`. For an empty range, the mapping that holds the
  /// address, or else a neighbour with the address between its storage and its base.
  Locked find(Range range) {
    Shard& shard = shard_of(range.begin);
    Locked found(shard);
    found.mapping_ = shard.first_overlap(range);
    const bool is_answer = found ? (found->host.begin <= range.begin || is_in_one_granule(range)) &&
                                       &shard_of(found->host.begin) == &shard
                                 : is_settled_by_one_shard(range);
    if (is_answer) [[likely]]
      return found;
    found.unlock();
    return find_across_shards(range);
  }

  /// Lists and owns `mapping`, unless another thread has listed an overlapping one meanwhile.
  /// `miss` is what find() gave for its range.
  bool insert(Locked miss, std::unique_ptr<Mapping>& mapping);

  Locked lock(Mapping& mapping) { return Locked(shard_of(mapping.host.begin), &mapping); }

  /// Hands `mapping` over to those who pin it.
  Locked unlist(Mapping& mapping);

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
      size_t first = 0;
      size_t count = slots.size();
      for (; count > 1; count -= count / 2)
        first += slots[first + count / 2 - 1].begin <= address ? count / 2 : 0;
      return first + static_cast<size_t>(count == 1 && slots[first].begin <= address);
    }

    Mapping* first_overlap(Range range) const {
      const size_t next = rank(range.begin);
      if (next > 0 && range.begin < slots[next - 1].mapping->host.end)
        return slots[next - 1].mapping;
      return next < slots.size() && slots[next].begin < range.end ? slots[next].mapping : nullptr;
    }

    void add(Mapping& mapping);
    void remove(const Mapping& mapping);

    SpinLock lock;
    std::vector<Slot> slots;
  };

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

  Locked find_across_shards(Range range);
  Locked find_by_base(HostAddress address);
  Locked lock_mapping_at(HostAddress begin);

  std::array<Shard, kShards> shards_;
  /// The most bytes that ever lay between a mapping and its base: how far a search for one goes.
  std::atomic<size_t> farthest_base_ = 0;
};

}  // namespace tenure::runtime
