#pragma once

#include <array>
#include <memory>

#include "check/events/types.h"
#include "check/order/stamp.h"

namespace tenure::check {

/// A vector clock: for each thread, the epoch before which its accesses are known.
///
/// A launch may have millions of threads, so a clock is a tree that holds only those it has heard
/// of. Trees are immutable and share their branches. A copy costs nothing, and a join looks only
/// at the branches that differ.
class Clock {
 public:
  /// A team, by its first epoch, and one of its warps.
  struct Warp {
    Epoch team;
    uint32_t index;
  };

  /// Knows what those lanes did before `epoch`.
  static Clock of_lanes(Warp warp, LaneSet lanes, Epoch epoch);
  /// Knows what all of the team's threads did before `epoch`.
  static Clock of_team(Epoch team, Epoch epoch);

  bool is_empty() const { return root_ == nullptr; }
  void join(const Clock& other);

  /// Those lanes of the warp whose accesses in the stamp's epoch are known.
  LaneSet known_lanes(Warp warp, Stamp stamp) const;
  bool knows_all_of(Epoch team, Stamp stamp) const;

 private:
  struct Node;
  struct Leaf;
  using NodePtr = std::shared_ptr<const Node>;

  static NodePtr merge(const NodePtr& a, const NodePtr& b, int depth);
  static NodePtr merge_leaves(const NodePtr& a, const NodePtr& b);
  const Leaf* find(Warp warp) const;

  NodePtr root_;
};

}  // namespace tenure::check
