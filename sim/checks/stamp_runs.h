#pragma once

// The usual case of the check for races, without branches, so that it runs on vector units. It is
// sure only of the absence of a race; whatever it doubts gets a closer look.

#include <cstddef>

#include "sim/checks/ordering.h"

namespace tenure::sim::checks {

/// Whether `old` may be unordered with the access `mine`.
constexpr bool is_doubtful(Stamp old, Stamp mine, const Horizon& horizon) {
  const bool is_mine = ((old ^ mine) & kThreadMask) == 0;
  const bool is_ordered = horizon.is_in_era(old) & ((old < horizon.since_barrier) | is_mine);
  return (old >= horizon.settled) & !is_ordered;
}

/// The same for a write after the reads that `old` stands for.
constexpr bool are_reads_doubtful(Stamp old, Stamp mine, const Horizon& horizon) {
  return is_doubtful(old, mine, horizon) |
         ((old >= horizon.settled) & ((old & (kManyTeams | kManyThreads)) != 0));
}

/// Whether after_read() cannot serve.
constexpr bool is_read_unusual(Stamp old, const Horizon& horizon) {
  return (old >= horizon.settled) & (((old & kAtomic) != 0) | !horizon.is_simple);
}

/// Another team's read stays, since this team is then the likelier to write.
constexpr Stamp after_read(Stamp old, Stamp mine, const Horizon& horizon) {
  const Stamp many = ((old ^ mine) & kThreadMask) != 0 ? kManyThreads : old & kManyThreads;
  const Stamp in_team = mine | (old & kManyTeams) | (old >= horizon.since_barrier ? many : 0);
  const Stamp recent = horizon.is_in_era(old) ? in_team : old | kManyTeams;
  return old < horizon.settled ? mine : recent;
}

/// Consecutive cells, which consecutive threads access.
struct StampRun {
  Stamp* writes = nullptr;
  Stamp* reads = nullptr;
  size_t cells = 0;
  int cells_per_thread_log2 = 0;
  Stamp first = 0;
  /// False if no stamp of the other kind matters.
  bool may_conflict = true;
};

/// These stamp all the cells, or are false and have changed nothing.
bool stamp_reads(const StampRun& run, const Horizon& horizon);
bool stamp_writes(const StampRun& run, const Horizon& horizon);

}  // namespace tenure::sim::checks
