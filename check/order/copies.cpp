// The races of copies, with kernels and with one another, and what the host may race with.

#include <algorithm>

#include "check/order/races.h"

namespace tenure::check {
namespace {

constexpr size_t kMostCopies = 256;

/// Adds what the copy has in common with the launches that `is_rival` picks.
void compare_with_stamps(const History& history, Shadow& shadow, const CopyPtr& copy,
                         const std::function<bool(const Layer&)>& may_have_rivals,
                         const std::function<bool(const Launch&)>& is_rival, CopyVerdict& verdict) {
  CopyConflict found{copy};
  std::optional<History::Span> span;
  const auto meets = [&](Stamp stamp, Use use, uint64_t offset) {
    if (stamp == 0)
      return false;
    if (!span || !span->holds(stamp))
      span = history.span_of(stamp);
    if (!span && std::ranges::count(verdict.limits, Limit::kOldLaunch) == 0)
      verdict.limits.push_back(Limit::kOldLaunch);
    if (!span || !is_rival(*span->author.launch))
      return false;
    if (found.count++ == 0)
      found = {copy, offset, 1, stamp, use, span->author_of(stamp)};
    return true;
  };
  shadow.for_each_page(
      copy->offset, copy->bytes, [&](Page& page, uint64_t start, uint32_t begin, uint32_t end) {
        for (const Layer& layer : page.layers) {
          if (!may_have_rivals(layer))
            continue;
          page.stamp_logged_runs();
          const int shift = page.cell_shift();
          for (uint32_t index = begin >> shift; index << shift < end; ++index) {
            // Writes come first, so that an update is called one.
            for (const Use use : {Use::kWrite, Use::kAtomicWrite, Use::kTeamAtomicWrite, Use::kRead,
                                  Use::kAtomicRead, Use::kTeamAtomicRead}) {
              const Cell cell = may_conflict(copy->use, use) ? layer[use].at(index) : Cell{};
              const uint64_t offset = start + std::max(begin, index << shift);
              if (meets(cell.first, use, offset) || meets(cell.second, use, offset))
                break;
            }
          }
        }
      });
  if (found.count != 0)
    verdict.conflicts.push_back(std::move(found));
}

/// The caller holds the shadow's mutex.
void compare_with_dropped(const Shadow& shadow, const Work& work, CopyVerdict& verdict) {
  if (std::ranges::any_of(shadow.dropped_copies,
                          [&](const CopyPtr& copy) { return !work.follows(*copy); }))
    verdict.limits.push_back(Limit::kUnorderedCopies);
}

/// The caller holds the shadow's mutex.
void remember_copy(Shadow& shadow, const CopyPtr& copy) {
  // Work that races with one of these races with the new copy too.
  std::erase_if(shadow.copies, [&](const CopyPtr& old) {
    return copy->offset <= old->offset && old->offset + old->bytes <= copy->offset + copy->bytes &&
           (is_write(copy->use) || !is_write(old->use)) && copy->comes_after(*old) &&
           (old->is_of_map || !copy->is_of_map);
  });
  shadow.copies.push_back(copy);
  if (shadow.copies.size() <= kMostCopies)
    return;
  // A release matters only to work that was running then, since later work finds no memory.
  if (const auto release = std::ranges::find_if(shadow.copies, &Copy::is_release);
      release != shadow.copies.end()) {
    shadow.copies.erase(release);
    return;
  }
  const CopyPtr oldest = shadow.copies.front();
  shadow.copies.erase(shadow.copies.begin());
  std::erase_if(shadow.dropped_copies, [&](const CopyPtr& old) { return oldest->follows(*old); });
  shadow.dropped_copies.push_back(oldest);
}

}  // namespace

CopyVerdict check_copy(const History& history, Shadow& shadow, const CopyPtr& copy) {
  CopyVerdict verdict;
  {
    const std::lock_guard lock(shadow.mutex);
    for (const CopyPtr& old : shadow.copies) {
      const uint64_t begin = std::max(old->offset, copy->offset);
      if (begin < std::min(old->offset + old->bytes, copy->offset + copy->bytes) &&
          may_conflict(old->use, copy->use) && !copy->comes_after(*old))
        verdict.conflicts.push_back({.copy = copy, .offset = begin, .count = 1, .other_copy = old});
    }
    if (!copy->is_release)
      compare_with_dropped(shadow, *copy, verdict);
    remember_copy(shadow, copy);
  }
  // A launch that has not ended will find this copy when it does.
  compare_with_stamps(
      history, shadow, copy, [&](const Layer& layer) { return !copy->comes_after(*layer.latest); },
      [&](const Launch& launch) { return launch.has_ended && !copy->comes_after(launch); },
      verdict);
  return verdict;
}

CopyVerdict check_against_copies(const History& history, Shadow& shadow, const Launch& launch) {
  CopyVerdict verdict;
  std::vector<CopyPtr> rivals;
  {
    const std::lock_guard lock(shadow.mutex);
    std::ranges::copy_if(shadow.copies, std::back_inserter(rivals),
                         [&](const CopyPtr& copy) { return !launch.follows(*copy); });
    compare_with_dropped(shadow, launch, verdict);
  }
  for (const CopyPtr& copy : rivals)
    compare_with_stamps(
        history, shadow, copy, [&](const Layer& layer) { return layer.latest.get() == &launch; },
        [&](const Launch& author) { return &author == &launch; }, verdict);
  return verdict;
}

void for_each_cell_of(const Launch& launch, Shadow& shadow, uint64_t bytes,
                      const CellVisitor& visit) {
  shadow.for_each_page(0, bytes, [&](Page& page, uint64_t start, uint32_t, uint32_t) {
    const auto layer = std::ranges::find(page.layers, &launch,
                                         [](const Layer& each) { return each.latest.get(); });
    if (layer != page.layers.end())
      page.stamp_logged_runs();
    for (size_t use = 0; layer != page.layers.end() && use < kUses; ++use) {
      for (size_t index = 0; index < page.cells(); ++index) {
        // The layer's other stamps are of launches that came before.
        const auto [first, second] = layer->planes[use].at(index);
        if (const Stamp stamp = std::max(first, second); stamp >= launch.begin)
          visit(start + (index << page.cell_shift()), 1U << page.cell_shift(),
                static_cast<Use>(use), site_of(stamp));
      }
    }
  });
}

}  // namespace tenure::check
