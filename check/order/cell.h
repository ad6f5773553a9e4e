#pragma once

// What is remembered of the accesses of one use to one cell of memory.
//
// Any number of threads may read a cell with nothing to order them. Two of them are kept, as far
// apart as there are: of different teams if possible, and else of different threads. A later write
// that relies on barriers alone races with one of these two if it races with any. The rest become
// the crowd of the second stamp, which matters only to a write that has acquired both.

#include <algorithm>

#include "check/order/stamp.h"

namespace tenure::check {

struct Cell {
  Stamp first = 0;
  Stamp second = 0;
};

/// How a new access stands to the two that a cell holds. It follows an empty stamp.
struct Standing {
  bool follows_first;
  /// And its crowd.
  bool follows_second;
  bool are_of_one_team;
  bool shares_team_with_second;
  bool shares_warp_with_second;
};

/// It has no branches, so that a run of cells can go through vector units.
constexpr Cell remember(Cell cell, Stamp mine, Standing standing) {
  const Stamp nearby = standing.shares_warp_with_second ? kCrowdOfWarp : kCrowdOfTeam;
  const Stamp crowd =
      standing.shares_team_with_second ? std::max(nearby, crowd_of(cell.second)) : kCrowdOfLaunch;
  const Stamp of_three = standing.are_of_one_team ? mine | crowd : cell.second | kCrowdOfLaunch;
  const Stamp kept = standing.follows_second ? 0 : cell.second;
  const Stamp added = standing.follows_second ? mine : of_three;
  return {standing.follows_first ? mine : cell.first, standing.follows_first ? kept : added};
}

}  // namespace tenure::check
