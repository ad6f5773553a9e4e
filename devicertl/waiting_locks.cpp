// The lock routines that wait. They have a file of their own because a program that links it pays
// for that where lanes run in lockstep: see Layout.

#include "mutex.h"
#include "team.h"

using namespace tenure;

namespace {

[[gnu::always_inline]] void wait_for(Mutex& mutex, u32 taker) {
  if (!gpu::kLanesRunInLockstep)
    return mutex.take(taker);
  // The optimiser cannot see through this, which marks the kernels that come here.
  __asm__ volatile("" ::: "memory");
  if (__builtin_popcountl(gpu::active_lanes()) == 1)
    return mutex.take(taker);
  // A kernel that the mark has missed can go on only while none of its lanes has to wait.
  if (!mutex.try_to_take(taker))
    fail("a thread would have to wait for a lock while its warp runs in lockstep: use critical");
}

}  // namespace

TENURE_ENTRY void omp_set_lock(Mutex* lock) { wait_for(*lock, 1); }

TENURE_ENTRY void omp_set_nest_lock(NestLock* lock) {
  if (!lock->is_callers())
    wait_for(lock->mutex, NestLock::caller());
  ++lock->depth;
}
