#pragma once

// How the main thread of a generic kernel hands a region to the workers. They wait at a barrier of
// the whole block, read the work, run it and meet the main thread at a second barrier. The
// optimiser may write that loop into the kernel itself, so its steps are fixed.

#include "team.h"

namespace tenure {

/// A function that fetches a region's arguments and runs it. The optimiser may put a mere label in
/// its place, which only its own loop understands.
using Work = void (*)(i16, Context);

/// Null outside a region, which tells the workers to end. So they also do if the main thread has
/// called exit.
TENURE_BLOCK_VARIABLE(Work, current_work)

/// Returns when the workers have run it. There must be a region.
void run_on_workers(Work work, void** arguments, u64 count);
/// Returns when the main thread has dismissed the workers.
void serve_as_worker();
inline void dismiss_workers() { gpu::sync_block_anywhere(); }

/// The region is run this many times over, and each of its threads takes one of the turns.
inline u32 turn_count() { return layout() == Layout::kLanesInTurn ? gpu::warp_size() : 1; }

inline bool takes_turn(u32 turn) {
  if (layout() != Layout::kLanes && gpu::lane_id() != turn)
    return false;
  return region_has_every_thread() || region_team().rank < region_team().size;
}

}  // namespace tenure
