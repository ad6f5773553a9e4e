#pragma once

#include <sched.h>

#include <atomic>

namespace tenure {

/// A lock for a few instructions that are almost never contended: one atomic exchange, where
/// std::mutex takes two and two calls. Never hold it across a driver call.
class SpinLock {
 public:
  void lock() {
    while (held_.exchange(true, std::memory_order_acquire)) [[unlikely]]
      sched_yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace tenure
