#pragma once

// If AMD's compiler knows that a team is one wave, it drops the team's barriers without a trace.
// So they are put back, from the source lines that the wave is seen at.

#include "sim/checks/sites.h"

namespace tenure::sim::checks {

/// One team's.
class DroppedBarriers {
 public:
  explicit DroppedBarriers(const Sites& sites) : sites_(sites) {}

  /// The device runtime orders its own shared state in ways that no line of the source shows.
  bool is_beyond_judging(const Site& site, MemorySpace space) const;
  /// Whether the wave may have passed a barrier since its last access.
  bool precedes(const Site& site, const WarpAccess& access);
  /// Functions that larger teams may call too keep their barriers, whatever the kernel does.
  void note_barrier_in_callee() { do_callees_keep_theirs_ = true; }

 private:
  struct Seen {
    const Site* site = nullptr;
    const Whereabouts* where = nullptr;
    Address uniform_address = 0;
  };

  bool shows_barriers(const Site& site) const {
    return do_callees_keep_theirs_ && site.is_in_callee();
  }

  const Sites& sites_;
  Seen last_;
  bool do_callees_keep_theirs_ = false;
};

}  // namespace tenure::sim::checks
