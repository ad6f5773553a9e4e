#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

namespace tenure::check {

/// Lets the teams of a launch use atomics in the order of their numbers. In a kernel with no race,
/// only atomics can tell which team ran first. So what it executes, down to each retry of a
/// compare-and-swap, is then the same in every run and on any number of cores. Thread-safe.
class Turns {
 public:
  /// Returns once all the teams before this one have ended.
  void wait(uint64_t team);
  void end(uint64_t team);
  /// From now on nobody waits.
  void give_up();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  /// The teams below this have ended, but for the few that are `running_`, in their order.
  uint64_t next_ = 0;
  std::vector<uint64_t> running_;
  /// Teams up to this one need not wait. It changes only under the lock.
  std::atomic<uint64_t> turn_ = 0;
};

}  // namespace tenure::check
