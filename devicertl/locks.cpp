// The lock routines that never wait, and `flush`.

#include "mutex.h"

using namespace tenure;

TENURE_ENTRY void omp_init_lock(Mutex* lock) { *lock = {}; }
TENURE_ENTRY void omp_init_lock_with_hint(Mutex* lock, i32) { *lock = {}; }
TENURE_ENTRY void omp_destroy_lock(Mutex*) {}
TENURE_ENTRY i32 omp_test_lock(Mutex* lock) { return lock->try_to_take(); }
TENURE_ENTRY void omp_unset_lock(Mutex* lock) { lock->give_back(); }

TENURE_ENTRY void omp_init_nest_lock(NestLock* lock) { *lock = {}; }
TENURE_ENTRY void omp_init_nest_lock_with_hint(NestLock* lock, i32) { *lock = {}; }
TENURE_ENTRY void omp_destroy_nest_lock(NestLock*) {}
TENURE_ENTRY i32 omp_test_nest_lock(NestLock* lock) {
  const checking::Unseen unseen;
  return lock->is_callers() || lock->mutex.try_to_take(NestLock::caller()) ? ++lock->depth : 0;
}
TENURE_ENTRY void omp_unset_nest_lock(NestLock* lock) {
  const checking::Unseen unseen;
  if (--lock->depth == 0)
    lock->mutex.give_back();
}

TENURE_ENTRY void __kmpc_flush(void*) {
  checking::tell(hints::kFence, hints::kSequential);
  const checking::Unseen unseen;
  gpu::fence(gpu::kSystem);
}
