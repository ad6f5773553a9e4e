#pragma once

#include <atomic>

#include "common/base/backoff.h"

namespace tenure {

/// A lock that is almost never contended: one atomic exchange, where std::mutex takes two and two
/// calls. A waiter is not woken but polls, so never hold it while waiting for a device.
class SpinLock {
 public:
  void lock() {
    if (!try_lock()) [[unlikely]]
      wait_and_lock();
  }
  bool try_lock() { return !held_.exchange(true, std::memory_order_acquire); }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  [[gnu::cold, gnu::noinline]] void wait_and_lock() {
    for (Backoff backoff; !try_lock();)
      backoff.pause();
  }

  std::atomic<bool> held_ = false;
};

}  // namespace tenure
