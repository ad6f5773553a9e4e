#pragma once

// The usual case of the check for races, without branches, so that it runs on vector units. It
// knows only the horizon, and is sure only of the absence of a race. Whatever it doubts gets a
// closer look.

#include "check/order/team_order.h"

namespace tenure::check {

/// Consecutive cells of a page, which consecutive threads access.
struct StampRun {
  size_t first_cell = 0;
  size_t cells = 0;
  int cells_per_thread_log2 = 0;
  /// The first thread's stamp.
  Stamp first = 0;
  /// The bits of a stamp that tell its warp.
  Stamp warp_bits = 0;
};

constexpr Stamp warp_bits_of(uint32_t warp_size) {
  return kThreadBits & -(Stamp{warp_size} << kThreadShift);
}

enum class Stamping {
  kInDoubt,  ///< Nothing has been changed.
  kDone,
  kCrowded,  ///< Done. Each cell has a crowd of the whole launch, and nothing that conflicts.
};

/// It looks only at the page's first layer.
Stamping stamp_run(Page& page, Use use, const StampRun& run, const Horizon& horizon);
/// The same for a run that is known to race with nothing.
void add_stamps(Page& page, Use use, const StampRun& run, const Horizon& horizon);

}  // namespace tenure::check
