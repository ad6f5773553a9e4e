#pragma once

#include "runtime/mapping/execution.h"

namespace tenure::runtime {

/// One execution of a device construct: begin() queues its work, and conclude() waits for that and
/// does the rest. Both need a visit to the plugin, and may run on different threads. After a
/// failure the process must end, since other threads may be waiting for what this one began.
///
/// Constructs on several threads may map the same data, and each sees the others' entry and exit as
/// a whole. None waits for another to fill a mapping before it has published its own, and none
/// waits for another at all once it has begun to remove mappings, so they cannot deadlock. Nor does
/// any wait for what another leaves between begin() and conclude().
class Construct {
 public:
  /// `request` must outlive it.
  Construct(DataEnvironment& environment, Device& device, const Request& request)
      : run_(environment, device, request) {}

  Status begin();
  /// Whether conclude() would find the queued work done.
  Result<bool> is_done() { return run_.work.is_done(); }
  /// It is about to let go of its thread.
  void note_deferred();
  Status conclude();

 private:
  Execution run_;
};

}  // namespace tenure::runtime
