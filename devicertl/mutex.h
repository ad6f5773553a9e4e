#pragma once

// What critical sections and locks are made of: a word that is zero while it is free. OpenMP asks
// for exclusion only within a team, but programs count on the whole device, as LLVM gives it.

#include "atomic.h"
#include "checking/checking.h"

namespace tenure {

struct Mutex {
  u32 holder;

  bool try_to_take(u32 taker = 1) {
    const checking::Unseen unseen;
    if (!atomic::replace<gpu::kDevice>(holder, 0U, taker))
      return false;
    gpu::acquire(gpu::kDevice);
    checking::tell(hints::kLock, this);
    return true;
  }

  void take(u32 taker = 1) {
    // A lane that waited in lockstep could stop the one that holds it. Layout prevents that, unless
    // the runtime has been unable to tell what the program uses.
    const bool can_wait =
        !gpu::kLanesRunInLockstep || __builtin_popcountl(gpu::active_lanes()) == 1;
    while (!try_to_take(taker)) {
      checking::tell(hints::kWaitForLock, this);
      if (!can_wait)
        fail(
            "a thread would wait for a lock or a critical section while its warp runs in lockstep");
      gpu::pause();
    }
  }

  void give_back() {
    const checking::Unseen unseen;
    checking::tell(hints::kUnlock, this);
    gpu::release(gpu::kDevice);
    atomic::store<gpu::kDevice>(holder, 0U);
  }
};

/// Its owner is a thread, since a task never leaves the thread that began it.
struct NestLock {
  Mutex mutex;
  u32 depth;

  /// Unique among the threads that run at once, and never zero.
  static u32 caller() {
    return (gpu::block_id() * gpu::kMostThreads + gpu::thread_id()) | 1U << 31;
  }
  bool is_callers() {
    const checking::Unseen unseen;
    return atomic::load<gpu::kDevice>(mutex.holder) == caller();
  }
};

}  // namespace tenure
