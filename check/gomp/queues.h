#pragma once

// The order that an OpenACC program asks for, by `async` and `wait`. The work itself is done at
// once, so that a verdict never depends on how far a queue has got.

#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "check/events/past.h"

namespace tenure::check::gomp {

/// Thread-safe. It takes the host's threads for one.
class Queues {
 public:
  /// Never destroyed.
  static Queues& get();

  /// `queue`, or the host if that is kNoQueue, waits for the others. The default queue's number
  /// stands for all, as it does in what compilers pass.
  void wait(int queue, std::span<const int> awaited);
  /// For a construct that is put in `queue`.
  std::shared_ptr<const Promise> submit(int queue);

 private:
  std::mutex mutex_;
  WorkChains chains_;
  /// What the next work in each is ordered after.
  std::map<int, WorkSet> pasts_;
};

}  // namespace tenure::check::gomp
