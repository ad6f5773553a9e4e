#pragma once

#include <memory>

#include "check/events/past.h"
#include "common/base/source_frame.h"

namespace tenure::check::gomp {

/// The task of an OpenMP construct, whose work is done at once, while this lasts.
///
/// A program has many ways to wait for a `nowait` construct, and libgomp knows them all. So it is
/// given an empty task in the construct's place, and the host has waited once that has run. An idle
/// thread may run it sooner than it must, which can hide a race but not invent one.
class TargetTask {
 public:
  /// `dependences` is libgomp's list, or null.
  TargetTask(const SourceFrame& directive, void** dependences, bool has_nowait);
  TargetTask(const TargetTask&) = delete;
  ~TargetTask();

  const std::shared_ptr<const Promise>& promise() const { return promise_; }

  /// For `taskwait depend`.
  static void wait_for(void** dependences);
  /// From then on a construct may have to wait for the host's tasks, and `nowait` is ignored on
  /// one that has dependences.
  static void note_dependent_host_task();

 private:
  void** const dependences_;
  std::shared_ptr<const Promise> promise_;
  /// A copy for the empty task to own, if there is to be one.
  std::unique_ptr<Promise> for_stand_in_;
};

}  // namespace tenure::check::gomp
