#pragma once

// Locks that a CUDA kernel makes of atomicCAS, and that are zero when they are free.
//
// A fence must follow the taking of one. The first holder of a run needs none in that run, so
// happens-before alone would miss that it lacks one. But it might as well have come second. So a
// holder passes order on only as far as the fence reaches that stands before its accesses.
//
// CUDA's guide also has blocks take tickets after a fence, and the last one clear the counter with
// a plain store. That is taken as a lock is freed.

#include <vector>

#include "check/data/target.h"
#include "check/order/team_order.h"

namespace tenure::check {

/// One worker's. A thread's latest lock is followed.
class SpinLocks {
 public:
  explicit SpinLocks(TeamOrder& order) : order_(order) {}

  void begin_team() {
    holders_.assign(order_.launch().warps(), 0);
    tickets_.clear();
  }
  /// After an arithmetic update.
  void take_ticket(const WarpAccess& update);
  /// After a compare-and-swap that has succeeded in those lanes.
  void take(const Touch& touch, LaneSet lanes);
  void fence(const WarpStep& step, Ordering ordering);
  /// Before the access is checked for races.
  void access(const Touch& touch, LaneSet writing_lanes) {
    if ((holders_[touch.access.warp] & touch.lanes) != 0) [[unlikely]]
      access_by_holders(touch, writing_lanes);
  }
  /// Whether a store frees the lock that its thread holds, or clears the counter of its latest
  /// ticket. It then stands for an atomic one.
  bool is_unlocking(const WarpAccess& store) const;

 private:
  /// Counts scopes from the narrowest: zero for none, and two for the device.
  using Reach = uint8_t;
  struct Held {
    Address address = 0;
    Reach needed = 0;
    Reach fenced = 0;
    Reach guarded = 0;  ///< What `fenced` was at the latest access.
  };

  static Reach reach_of(Scope scope) { return static_cast<Reach>(scope) + 1; }
  void access_by_holders(const Touch& touch, LaneSet writing_lanes);

  TeamOrder& order_;
  std::vector<LaneSet> holders_;  ///< By warp.
  /// By thread, the counter. Empty until the team has fenced.
  std::vector<Address> tickets_;
  std::vector<Held> held_;  ///< By thread.
};

}  // namespace tenure::check
