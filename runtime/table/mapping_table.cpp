#include "runtime/table/mapping_table.h"

#include <mutex>

namespace tenure::runtime {

MappingTable::MappingTable()
    : hints_(static_cast<Zone**>(std::calloc(kHints, sizeof(Zone*))), std::free) {
  if (!hints_)
    throw std::bad_alloc();
}

MappingTable::~MappingTable() {
  for (const Zone* zone : directory_)
    for (const Zone::Slot& slot : zone->slots)
      delete slot.mapping;
}

MappingTable::Locked MappingTable::find_elsewhere(Range range) {
  if (range.end == 0)
    return {};
  if (Locked found; search_hinted(range.begin, range, found))
    return found;

  const Range bytes{range.begin, std::max(range.end, range.begin + 1)};
  const std::lock_guard guard(directory_lock_);
  const auto first = directory_.upper_bound(range.begin);
  for (auto zone = first; zone != directory_.end() && (*zone)->span.overlaps(bytes); ++zone) {
    if ((*zone)->covers(range))
      set_hint(range.begin, **zone);
    Locked found(**zone);
    found.mapping_ = (*zone)->first_overlap(bytes);
    if (found)
      return found;
  }
  return range.empty() && has_sections_ ? find_by_base(range.begin, first) : Locked();
}

/// `first` is the lowest zone that ends above `address`.
MappingTable::Locked MappingTable::find_by_base(HostAddress address, Directory::iterator first) {
  // Empty zones that lie in the way of every search are not worth keeping.
  constexpr int kMostSkipped = 8;

  int skipped = 0;
  for (auto above = first == directory_.end() ? first : std::next(first);
       above != directory_.begin();) {
    const auto zone = std::prev(above);
    Locked found(**zone);
    if (const size_t rank = (*zone)->rank(address); rank > 0) {
      found.mapping_ = (*zone)->slots[rank - 1].mapping;
      if (address <= found->base())
        return found;
      break;
    }
    above = ++skipped > kMostSkipped ? drop(zone) : zone;
  }

  skipped = 0;
  for (auto zone = first; zone != directory_.end();) {
    Locked found(**zone);
    if (const size_t rank = (*zone)->rank(address); rank < (*zone)->slots.size()) {
      found.mapping_ = (*zone)->slots[rank].mapping;
      return address >= found->base() ? std::move(found) : Locked();
    }
    zone = ++skipped > kMostSkipped ? drop(zone) : std::next(zone);
  }
  return {};
}

void MappingTable::set_hint(HostAddress address, Zone& zone) {
  const uint64_t granule = address >> kGranuleBits;
  const Zone* rival = hint(granule).load(std::memory_order_relaxed);
  const bool is_taken = rival != nullptr && rival != &zone && !rival->span.empty();
  hint(is_taken ? address : granule).store(&zone, std::memory_order_release);
}

bool MappingTable::insert_through_directory(std::unique_ptr<Mapping>& mapping) {
  const Range range = mapping->host();
  const std::lock_guard guard(directory_lock_);
  if (directory_.size() >= zones_at_next_sweep_)
    drop_empty_zones();

  // Each zone in turn gives up its part of the range, so no thread can list anything there. But a
  // zone that the range begins in grows over it if it can, or neighbours would never settle.
  Locked home;
  auto next = directory_.upper_bound(range.begin);
  while (next != directory_.end() && (*next)->span.overlaps(range)) {
    Zone& zone = **next;
    Locked locked(zone);
    if (zone.first_overlap(range) != nullptr)
      return false;
    const bool is_first = zone.span.contains(range.begin);
    if (is_first && (zone.span == range ||
                     std::max(zone.span.end, range.end) - zone.span.begin <= Zone::kWidest)) {
      std::swap(home.zone_, locked.zone_);
      ++next;
    } else if (zone.slots.empty()) {
      next = drop(next);
    } else if (is_first && zone.span.begin < range.begin) {
      zone.span.end = range.begin;
      ++next;
    } else {
      zone.span.begin = range.end;
    }
  }

  if (home.zone_ == nullptr)
    home.zone_ = &create_zone(range, next);
  Zone& zone = *home.zone_;
  zone.span.end = std::max(zone.span.end, range.end);
  list(*mapping.release(), zone, zone.rank(range.begin));
  set_hint(range.begin, zone);
  return true;
}

/// No zone overlaps `range`, and `next` is the first above it. The result is locked.
Zone& MappingTable::create_zone(Range range, Directory::iterator next) {
  constexpr HostAddress kGranule = HostAddress{1} << kGranuleBits;
  const Range gap{next == directory_.begin() ? 0 : (*std::prev(next))->span.end,
                  next == directory_.end() ? UINTPTR_MAX : (*next)->span.begin};
  const Range rounded =
      Range{range.begin & -kGranule, std::max(range.end, (range.end + kGranule - 1) & -kGranule)}
          .clipped_to(gap);

  if (spare_zones_.empty())
    spare_zones_.push_back(&zones_.emplace_back());
  Zone& zone = *spare_zones_.back();
  spare_zones_.pop_back();
  zone.lock.lock();
  zone.span = rounded.size() <= Zone::kWidest ? rounded : range;
  directory_.insert(next, &zone);
  return zone;
}

MappingTable::Directory::iterator MappingTable::drop(Directory::iterator zone) {
  Zone& dropped = **zone;
  spare_zones_.push_back(&dropped);
  zone = directory_.erase(zone);
  dropped.span = {};
  return zone;
}

void MappingTable::drop_empty_zones() {
  constexpr size_t kFewZones = 4096;
  for (auto zone = directory_.begin(); zone != directory_.end();) {
    const Locked locked(**zone);
    zone = (*zone)->slots.empty() ? drop(zone) : std::next(zone);
  }
  zones_at_next_sweep_ = 2 * directory_.size() + kFewZones;
}

void MappingTable::for_each(Range range, const std::function<void(Mapping&)>& visit) {
  const std::lock_guard guard(directory_lock_);
  for (auto zone = directory_.upper_bound(range.begin);
       zone != directory_.end() && (*zone)->span.overlaps(range); ++zone) {
    const Locked locked(**zone);
    for (const Zone::Slot& slot : (*zone)->slots)
      if (slot.mapping->host().overlaps(range))
        visit(*slot.mapping);
  }
}

void MappingTable::for_each_unlocked(const std::function<void(Mapping&)>& visit) {
  const std::unique_lock guard(directory_lock_, std::try_to_lock);
  if (!guard)
    return;
  for (Zone* zone : directory_)
    if (const std::unique_lock locked(zone->lock, std::try_to_lock); locked)
      for (const Zone::Slot& slot : zone->slots)
        visit(*slot.mapping);
}

}  // namespace tenure::runtime
