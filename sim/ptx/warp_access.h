#pragma once

#include "sim/lanes/lane_group.h"
#include "sim/ptx/warp.h"

namespace tenure::sim::ptx {

/// Some lanes of a load, store or atomic, checked. The first operand is the address.
struct LocatedLanes : LaneGroup<kWarpSize> {
  enum class Place : uint8_t {
    kGlobal,
    kShared,
    kReadOnly,  ///< Parameters and constants.
    kLocal,     ///< The window has no data: see Warp::local_row().
    kNowhere,   ///< The observer has taken note of the mistake, and lets the lanes go on.
  };

  /// Takes the first of `lanes`, and those that go to the same place.
  template <class Host>
  void locate(Warp& warp, const Instruction& instruction, LaneMask lanes, unsigned bytes,
              Access access);

  /// For a warp that has an observer. It changes the addresses, but not what they stand for.
  WarpAccess describe(Warp& warp, const Instruction& instruction);

  Place place;
};

}  // namespace tenure::sim::ptx
