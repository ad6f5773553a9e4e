// With these clang lets a warp's lanes into a critical section one at a time. flang sends them all
// at once, so there the runtime must keep them apart: see Layout.

#include "checking/checking.h"
#include "gpu.h"

using namespace tenure;

TENURE_ENTRY gpu::Lanes __kmpc_warp_active_thread_mask() { return gpu::active_lanes(); }
TENURE_ENTRY void __kmpc_syncwarp(gpu::Lanes lanes) {
  const checking::Unseen unseen;
  gpu::sync_lanes(lanes);
}
