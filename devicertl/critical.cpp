// The critical construct. The compiler makes a zeroed variable for each name.

#include "mutex.h"
#include "team.h"

using namespace tenure;

TENURE_ENTRY void __kmpc_critical(void*, i32, Mutex* name) { name->take(); }
TENURE_ENTRY void __kmpc_critical_with_hint(void*, i32, Mutex* name, u32) { name->take(); }
TENURE_ENTRY void __kmpc_end_critical(void*, i32, Mutex* name) { name->give_back(); }

// With these clang lets a warp's lanes in one at a time.
TENURE_ENTRY gpu::Lanes __kmpc_warp_active_thread_mask() { return gpu::active_lanes(); }
TENURE_ENTRY void __kmpc_syncwarp(gpu::Lanes lanes) { gpu::sync_lanes(lanes); }
