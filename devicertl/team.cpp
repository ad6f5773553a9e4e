// The routines that ask where a thread is, and the constructs that choose one thread.

#include "team.h"

using namespace tenure;

namespace {

/// All ones if there is no such level.
[[gnu::noinline]] Team team_at(u32 depth) {
  if (depth > level())
    return {~0U, ~0U};
  return depth == 1 && has_region() ? region_team() : kAlone;
}

bool is_in_active_region() {
  return ask<[] { return has_region(); }>() && region_team().size > 1;
}

}  // namespace

TENURE_INLINED_ENTRY i32 omp_get_thread_num() { return innermost_team().rank; }
TENURE_INLINED_ENTRY i32 omp_get_num_threads() { return innermost_team().size; }
TENURE_ENTRY i32 omp_get_thread_limit() { return thread_limit(); }
TENURE_ENTRY i32 omp_get_team_num() { return league().rank; }
TENURE_ENTRY i32 omp_get_num_teams() { return league().size; }
// The host's limits do not reach the device, and zero says that there is none.
TENURE_ENTRY i32 omp_get_max_teams() { return 0; }
TENURE_ENTRY i32 omp_get_teams_thread_limit() { return 0; }

TENURE_INLINED_ENTRY i32 omp_get_level() { return level(); }
TENURE_INLINED_ENTRY i32 omp_get_active_level() { return is_in_active_region(); }
TENURE_INLINED_ENTRY i32 omp_in_parallel() { return is_in_active_region(); }
TENURE_INLINED_ENTRY i32 omp_get_ancestor_thread_num(u32 depth) { return team_at(depth).rank; }
TENURE_INLINED_ENTRY i32 omp_get_team_size(u32 depth) { return team_at(depth).size; }

TENURE_ENTRY i32 __kmpc_masked(void*, Context context, u32 chosen) {
  return binding_team(context).rank == chosen;
}
TENURE_ENTRY i32 __kmpc_master(void*, Context context) { return binding_team(context).rank == 0; }
TENURE_ENTRY i32 __kmpc_single(void*, Context context) { return binding_team(context).rank == 0; }
TENURE_ENTRY void __kmpc_end_masked(void*, i32) {}
TENURE_ENTRY void __kmpc_end_master(void*, i32) {}
TENURE_ENTRY void __kmpc_end_single(void*, i32) {}

TENURE_ENTRY Context __kmpc_global_thread_num(void*) { return kAnywhere; }
TENURE_ENTRY i8 __kmpc_is_spmd_exec_mode() { return is_spmd(); }
// The optimiser may replace the second by the kernel's limit, so the runtime never calls it.
TENURE_LATE_ENTRY i32 __kmpc_get_hardware_thread_id_in_block() { return gpu::thread_id(); }
TENURE_LATE_ENTRY i32 __kmpc_get_hardware_num_threads_in_block() { return gpu::block_size(); }
TENURE_LATE_ENTRY i32 __kmpc_get_warp_size() { return gpu::warp_size(); }
// The launch has already followed these clauses.
TENURE_ENTRY void __kmpc_push_num_teams(void*, i32, i32, i32) {}
