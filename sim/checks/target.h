#pragma once

#include <bit>

#include "sim/checks/mappings.h"
#include "sim/checks/shadow.h"
#include "sim/checks/sites.h"
#include "sim/core/observer.h"

namespace tenure::sim::checks {

class VettedBytes;

/// A range of addresses about which one launch knows the same things.
struct Target {
  Address begin = 0;
  uint64_t bytes = 0;
  Shadow* shadow = nullptr;  ///< Null if there is nothing to check.
  MappingPtr mapping;
  /// The host's copy of `begin`, if the two should agree.
  const std::byte* host = nullptr;
  /// For each piece of such a range.
  enum class Verdict : uint8_t { kUnknown, kCurrent, kStale };
  std::shared_ptr<Verdict[]> verdicts;
  /// Null for shared memory.
  std::shared_ptr<VettedBytes> vetted;

  bool holds(Address address, uint64_t count) const {
    return address - begin < bytes && count <= bytes - (address - begin);
  }
};

constexpr bool are_neighbours(uint64_t lanes) { return ((lanes + (lanes & -lanes)) & lanes) == 0; }

/// The lanes of an access that go to one target.
struct Touch {
  const WarpAccess& access;
  uint64_t lanes;
  const Target& target;
  const Site& site;

  unsigned first_lane() const { return std::countr_zero(lanes); }
  unsigned last_lane() const { return std::bit_width(lanes) - 1; }
  uint64_t offset(unsigned lane) const { return access.address(lane) - target.shadow->base; }

  bool is_uniform() const { return access.addresses == nullptr && access.stride == 0; }
  /// Each lane's bytes begin within those of the lane before, or right after them.
  bool is_gapless() const {
    return access.addresses == nullptr && access.stride <= access.bytes &&
           (access.stride == 0 || are_neighbours(lanes));
  }
  Touch only(uint64_t some_lanes) const { return {access, some_lanes, target, site}; }

  /// Calls `visit(begin, end)` for ranges of offsets that together are what the lanes touch.
  template <class Visit>
  void for_each_range(const Visit& visit) const {
    if (is_gapless())
      return visit(offset(first_lane()), offset(last_lane()) + access.bytes);
    for_each_lane([&](unsigned lane) { visit(offset(lane), offset(lane) + access.bytes); });
  }
  template <class Visit>
  void for_each_lane(const Visit& visit) const {
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1)
      visit(static_cast<unsigned>(std::countr_zero(rest)));
  }
};

/// Some bytes that a finding is about.
struct Subject {
  Subject(const Shadow& shadow, MappingPtr mapping, uint64_t offset);
  /// `team` names shared variables.
  Subject(const Touch& touch, uint64_t offset, const Team& team);

  /// Names the variable, and says where it was mapped.
  void explain_in(Finding& finding) const;

  MappingPtr mapping;
  Address storage = 0;  ///< Of the mapping, or else of the allocation.
  std::string variable;
  std::string element;  ///< "b[311]", or the best that can be said.
  bool is_scalar = false;
};

}  // namespace tenure::sim::checks
