#pragma once

#include "check/data/contents.h"
#include "check/events/observer.h"
#include "check/words/sites.h"

namespace tenure::check {

/// A range of addresses about which one launch knows the same things.
struct Target {
  Address begin = 0;
  uint64_t bytes = 0;
  Contents* contents = nullptr;  ///< Null if there is nothing to check.
  MappingPtr mapping;
  /// The host's copy of `begin`, if the two should agree.
  const std::byte* host = nullptr;
  /// For each piece of such a range.
  enum class Verdict : uint8_t { kUnknown, kCurrent, kStale };
  std::shared_ptr<Verdict[]> verdicts;
  /// Whether the launch has read results there, or written any. Workers set them by note().
  mutable bool was_read = false;
  mutable bool was_written = false;

  static void note(bool& fact) {
    if (const std::atomic_ref shared(fact); !shared.load(std::memory_order_relaxed))
      shared.store(true, std::memory_order_relaxed);
  }
  bool holds(Address address) const { return address - begin < bytes; }
};

/// The lanes of an access that begin in one target. A narrow atomic that has been widened to its
/// word may end a little past it.
struct Touch {
  const WarpAccess& access;
  LaneSet lanes;
  const Target& target;
  const Site& site;

  uint64_t offset(unsigned lane) const { return access.address(lane) - target.contents->base; }

  /// Each lane's bytes begin within those of the lane before, or right after them.
  bool is_gapless() const {
    return access.addresses == nullptr && access.stride <= access.bytes &&
           (access.stride == 0 || are_neighbours(lanes));
  }

  /// Calls `visit(begin, end)` for ranges of offsets that together are what the lanes touch.
  template <class Visit>
  void for_each_range(const Visit& visit) const {
    if (is_gapless())
      return visit(offset(first_of(lanes)), offset(last_of(lanes)) + access.bytes);
    for_each_lane([&](unsigned lane) { visit(offset(lane), offset(lane) + access.bytes); });
  }
  template <class Visit>
  void for_each_lane(const Visit& visit) const {
    for_each_in(lanes, visit);
  }

  /// `team` names shared variables.
  Subject subject_at(uint64_t at, const Team& team) const {
    return access.space == MemorySpace::kShared ? Subject(team, at, access.bytes)
                                                : Subject(*target.contents, target.mapping, at);
  }
};

}  // namespace tenure::check
