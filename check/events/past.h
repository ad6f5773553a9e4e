#pragma once

#include <atomic>
#include <memory>

#include "check/events/work_set.h"
#include "common/os/process_wide.h"

namespace tenure::check {

/// The order that an OpenMP program has asked for one construct to have, by its dependences, waits
/// and barriers. It is less than the order that happens to come about.
struct Promise {
  WorkId construct;
  WorkSet after;
  /// It has `nowait`.
  bool is_deferred = false;
  /// It is for a call of CUDA's, whose work goes on when the call has returned.
  bool is_call = false;
};

/// Begins a construct in the calling thread's task. It is null unless the tool in check/tasks is
/// following the program's tasks.
TENURE_PROCESS_WIDE extern std::atomic<std::shared_ptr<const Promise> (*)(bool is_deferred)>
    make_promise;

/// The promise for work that this thread gives to CUDA or cuBLAS itself, or null.
TENURE_PROCESS_WIDE std::shared_ptr<const Promise> promise_call();
/// Whether there has been such a promise.
TENURE_PROCESS_WIDE bool has_promised_calls();

/// The promise of the construct whose work this thread is submitting, or null. Tenure's runtime
/// sets it, and keeps it alive for that long.
TENURE_PROCESS_WIDE const std::shared_ptr<const Promise>*& promise_being_submitted();

/// What a kernel or a copy is ordered after. A driver only passes these along its streams, events
/// and signals, and joins them. Without a checker they are empty, and cost nothing to copy.
struct Past {
  WorkSet work;
  /// Of the construct that submitted the work itself. It is never inherited, since a queue may hold
  /// the work of unrelated tasks.
  std::shared_ptr<const Promise> promise;

  void join(const Past& other) { work.join(other.work); }
  /// For the next work in a queue, with the host's past at its submission.
  void submit(const Past& host) {
    join(host);
    promise = host.promise;
  }
};

}  // namespace tenure::check
