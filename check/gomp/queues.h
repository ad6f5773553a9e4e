#pragma once

// The order that a program asks for: by `async` and `wait` in OpenACC, and by `nowait` and `depend`
// in OpenMP. The work itself is done at once, so that a verdict never depends on how far it has
// got.

#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "check/events/past.h"
#include "check/gomp/libgomp.h"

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

  /// For an OpenMP construct.
  std::shared_ptr<const Promise> submit(std::span<const Dependence> dependences, bool is_deferred);
  void wait_for(const Promise& promise);

 private:
  /// The latest constructs that have named an address in `depend`, each with its past.
  struct Users {
    WorkSet writer;
    WorkSet readers;
  };

  /// Adds a construct to `past`. The caller holds the mutex.
  std::shared_ptr<const Promise> follow(WorkSet& past, bool is_deferred);

  std::mutex mutex_;
  WorkChains chains_;
  /// What the next work in each is ordered after.
  std::map<int, WorkSet> pasts_;
  std::map<const void*, Users> users_;
};

}  // namespace tenure::check::gomp
