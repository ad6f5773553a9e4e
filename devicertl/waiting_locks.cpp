// The lock routines that wait. They have a file of their own because a program that links it pays
// for that where lanes run in lockstep: see Layout.

#include "mutex.h"

using namespace tenure;

namespace {

[[gnu::always_inline]] void wait_for(Mutex& mutex, u32 taker) {
  // The optimiser cannot see through this, which marks the kernels that come here.
  if (gpu::kLanesRunInLockstep)
    __asm__ volatile("" ::: "memory");
  mutex.take(taker);
}

}  // namespace

TENURE_ENTRY void omp_set_lock(Mutex* lock) { wait_for(*lock, 1); }

TENURE_ENTRY void omp_set_nest_lock(NestLock* lock) {
  const checking::Unseen unseen;
  if (!lock->is_callers())
    wait_for(lock->mutex, NestLock::caller());
  ++lock->depth;
}
