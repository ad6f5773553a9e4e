#include "barrier.h"

#include "atomic.h"
#include "checking/checking.h"

using namespace tenure;

namespace {

/// The word's low half counts those that have come, and its high half the barriers that are over.
[[gnu::noinline]] void sync_by_counting(u32 threads) {
  constexpr u32 kRound = 1U << 16;
  gpu::release(gpu::kBlock);
  const u32 before = atomic::add<gpu::kBlock>(barrier_word(), 1U);
  if (before % kRound == threads - 1)
    atomic::add<gpu::kBlock>(barrier_word(), kRound - threads);
  // In lockstep the last lane must have finished above before its neighbours start to wait.
  if (gpu::kLanesRunInLockstep)
    gpu::sync_lanes(gpu::kAllLanes);
  while (atomic::load<gpu::kBlock>(barrier_word()) / kRound == before / kRound)
    gpu::pause();
  gpu::acquire(gpu::kBlock);
}

}  // namespace

[[gnu::always_inline]] void tenure::sync_region() {
  if (is_spmd() && region_has_every_thread())
    return gpu::sync_block();
  // The block's other threads wait at a barrier of the whole block until the region is over.
  const u32 threads = region_team().size;
  if (!gpu::try_to_sync_first(threads))
    sync_by_counting(threads);
}

TENURE_ENTRY void __kmpc_barrier(void* location, Context context) {
  if (!binds_to_region(context))
    return;
  if (checking::kIsOn)
    checking::tell(
        hints::kBarrier,
        hints::Barrier{reinterpret_cast<hints::Value>(location), region_team().size}.encode());
  sync_region();
  checking::tell(hints::kLeaveRuntime);
}

/// Answers whether the region has been cancelled.
TENURE_ENTRY i32 __kmpc_cancel_barrier(void* location, Context context) {
  __kmpc_barrier(location, context);
  return 0;
}
