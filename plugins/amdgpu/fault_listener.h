#pragma once

#include <vector>

#include "plugins/amdgpu/signal.h"

namespace tenure::amdgpu {

/// Raises the alarm when a GPU that we use has a memory fault or is reset. Thread-safe.
///
/// The runtime aborts unless some handler claims the fault, and does not say whose work caused it.
/// We claim it only while we have unfinished work on that GPU, whose waiter will report it. Any
/// other is the fault of HIP or another user of the runtime, who counts on the abort.
class FaultListener {
 public:
  FaultListener(const hsa::Library& hsa, Alarm& alarm, SignalPool& signals)
      : hsa_(hsa), alarm_(alarm), signals_(signals) {}
  FaultListener(const FaultListener&) = delete;
  FaultListener& operator=(const FaultListener&) = delete;
  ~FaultListener();

  Status watch(hsa_agent_t gpu);

 private:
  static hsa_status_t on_system_event(const hsa_amd_event_t* event, void* data);

  const hsa::Library& hsa_;
  Alarm& alarm_;
  SignalPool& signals_;
  std::vector<uint64_t> watched_gpus_;
};

}  // namespace tenure::amdgpu
