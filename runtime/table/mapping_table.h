#pragma once

#include <array>
#include <cstdlib>
#include <deque>
#include <functional>
#include <set>
#include <vector>

#include "common/base/address_hints.h"
#include "common/base/spin_lock.h"
#include "runtime/table/mapping.h"

namespace tenure::runtime {

/// A stretch of host addresses with a lock, and the mappings that lie in it, in order.
struct alignas(kCacheLine) Zone {
  /// A wider one is made for one large mapping, and takes no other.
  static constexpr size_t kWidest = size_t{32} << 10;

  struct Slot {
    HostAddress begin;
    Mapping* mapping;
  };

  bool covers(Range range) const { return span.contains(range.begin) && range.end <= span.end; }
  bool takes(Range range) const { return span.size() <= kWidest || span == range; }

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
    if (slots.size() <= hints.size())
      return rank(address);
    uint16_t& hint = hints[hash_of(address) % hints.size()];
    if (hint == 0 || hint > slots.size() || address < slots[hint - 1].begin ||
        (hint < slots.size() && slots[hint].begin <= address))
      hint = static_cast<uint16_t>(rank(address));
    return hint;
  }
  /// `next` is the rank of `range.begin`.
  Mapping* first_overlap(Range range, size_t next) const {
    if (next > 0 && range.begin < slots[next - 1].mapping->host().end)
      return slots[next - 1].mapping;
    return next < slots.size() && slots[next].begin < range.end ? slots[next].mapping : nullptr;
  }
  Mapping* first_overlap(Range range) const { return first_overlap(range, rank(range.begin)); }

  void add(Mapping& mapping, size_t position) {
    slots.emplace_back();
    // Most arrays are too short to be worth a call of memmove.
    Slot moving{mapping.host().begin, &mapping};
    for (Slot& slot : std::span(slots).subspan(position))
      std::swap(slot, moving);
  }
  void remove(const Mapping& mapping) {
    if (slots.back().mapping == &mapping)
      slots.pop_back();
    else
      slots.erase(slots.begin() + rank(mapping.host().begin) - 1);
  }

  SpinLock lock;
  /// Changing it takes the table's directory too. Empty while the zone is spare.
  Range span;
  std::vector<Slot> slots;
  std::array<uint16_t, 8> hints{};
};
static_assert(sizeof(Zone) == kCacheLine);

/// The mappings of one device, which never overlap, by host address. Thread-safe.
///
/// Each lies within one Zone, whose lock guards it, so threads that map different data share no
/// cache line. A directory keeps the zones in order, under one lock that is taken before any
/// zone's. A warm region does without it: zones outlast their mappings, and hints lead to them.
class MappingTable {
 public:
  /// A mapping or none, and a lock. Hold one at a time, and never across a call to a device.
  class Locked {
   public:
    Locked() = default;
    Locked(Locked&& other) noexcept
        : zone_(std::exchange(other.zone_, nullptr)),
          mapping_(other.mapping_),
          rank_(other.rank_) {}
    Locked& operator=(Locked&&) = delete;
    ~Locked() { unlock(); }

    explicit operator bool() const { return mapping_ != nullptr; }
    Mapping& operator*() const { return *mapping_; }
    Mapping* operator->() const { return mapping_; }

    void unlock() {
      if (zone_ != nullptr)
        std::exchange(zone_, nullptr)->lock.unlock();
    }

   private:
    friend MappingTable;
    explicit Locked(Zone& zone, Mapping* mapping = nullptr) : zone_(&zone), mapping_(mapping) {
      zone.lock.lock();
    }

    Zone* zone_ = nullptr;
    Mapping* mapping_ = nullptr;
    /// After a miss that kept its zone locked, where a new mapping goes.
    size_t rank_ = 0;
  };

  MappingTable();
  ~MappingTable();

  /// The lowest mapping that overlaps `range`. For an empty range, the mapping that holds the
  /// address, or else a neighbour with the address between its storage and its base.
  Locked find(Range range) {
    Locked found;
    if (search_hinted(range.begin >> kGranuleBits, range, found)) [[likely]]
      return found;
    // As a copy, so that the common case can keep `found` in registers.
    Locked elsewhere = find_elsewhere(range);
    found.zone_ = std::exchange(elsewhere.zone_, nullptr);
    found.mapping_ = elsewhere.mapping_;
    found.rank_ = elsewhere.rank_;
    return found;
  }

  /// Lists and owns `mapping`, unless another thread has listed an overlapping one meanwhile.
  /// `miss` is what find() gave for its range.
  bool insert(Locked miss, std::unique_ptr<Mapping>& mapping) {
    if (!mapping->host().contains(mapping->base()) &&
        !has_sections_.load(std::memory_order_relaxed))
      has_sections_ = true;
    if (miss.zone_ == nullptr || !miss.zone_->takes(mapping->host())) [[unlikely]] {
      miss.unlock();
      return insert_through_directory(mapping);
    }
    list(*mapping.release(), *miss.zone_, miss.rank_);
    return true;
  }

  static Locked lock(Mapping& mapping) { return Locked(*mapping.zone_, &mapping); }

  /// Hands a mapping that is leaving over to those who pin it, unless that has been done.
  static void unlist(const Locked& mapping) {
    if (std::exchange(mapping->guarded_.is_listed, false))
      mapping.zone_->remove(*mapping);
  }

  static constexpr Range kEverywhere{0, UINTPTR_MAX};
  /// Visits each mapping that overlaps `range`, under its lock and in order.
  void for_each(Range range, const std::function<void(Mapping&)>& visit);
  /// The same for all, but it skips what is locked: after a fork that may be for ever.
  void for_each_unlocked(const std::function<void(Mapping&)>& visit);

 private:
  /// New zones reach to multiples of this where they can.
  static constexpr unsigned kGranuleBits = 14;
  static constexpr size_t kHints = size_t{1} << 14;

  struct ByAddress {
    using is_transparent = void;
    bool operator()(const Zone* a, const Zone* b) const { return a->span.end < b->span.end; }
    bool operator()(HostAddress a, const Zone* b) const { return a < b->span.end; }
    bool operator()(const Zone* a, HostAddress b) const { return a->span.end < b; }
  };
  using Directory = std::set<Zone*, ByAddress>;

  /// The key is a granule's number or, where a granule has several zones, an address.
  std::atomic_ref<Zone*> hint(uint64_t key) {
    return std::atomic_ref(hints_[hash_of(key) % kHints]);
  }
  /// Answers whether that hint's zone settles the search, and if so leaves it locked.
  bool search_hinted(uint64_t key, Range range, Locked& found) {
    Zone* const zone = hint(key).load(std::memory_order_acquire);
    if (zone == nullptr)
      return false;
    zone->lock.lock();
    if (zone->covers(range)) [[likely]] {
      found.rank_ = zone->rank_with_hint(range.begin);
      found.mapping_ = zone->first_overlap(range, found.rank_);
      if (found || !range.empty() || !has_sections_.load(std::memory_order_relaxed)) [[likely]] {
        found.zone_ = zone;
        return true;
      }
    }
    zone->lock.unlock();
    return false;
  }
  static void list(Mapping& mapping, Zone& zone, size_t rank) {
    mapping.zone_ = &zone;
    zone.add(mapping, rank);
  }
  Locked find_elsewhere(Range range);
  bool insert_through_directory(std::unique_ptr<Mapping>& mapping);

  // These need the directory's lock.
  Locked find_by_base(HostAddress address, Directory::iterator first);
  void set_hint(HostAddress address, Zone& zone);
  Zone& create_zone(Range range, Directory::iterator next);
  /// This needs the zone's too, which must be empty. It gives the next.
  Directory::iterator drop(Directory::iterator zone);
  void drop_empty_zones();

  /// From calloc, so that the pages that no hint needs are never touched.
  std::unique_ptr<Zone*[], decltype(&std::free)> hints_;
  /// Whether any mapping has ever left out its base.
  std::atomic<bool> has_sections_ = false;

  SpinLock directory_lock_;
  Directory directory_;
  size_t zones_at_next_sweep_ = 0;
  /// A stale hint may lead to any zone, so none is ever freed.
  std::deque<Zone> zones_;
  std::vector<Zone*> spare_zones_;
};

}  // namespace tenure::runtime
