#pragma once

#include <atomic>

#include "sim/core/observer.h"
#include "sim/core/types.h"
#include "sim/hsa/topology.h"

namespace tenure::sim::hsa {

class Runtime;

struct Dispatch {
  const Agent& agent;
  const hsa_kernel_dispatch_packet_t& packet;  ///< In memory that the kernel can read.
  uint64_t index;
  Address queue;
  const std::atomic<bool>& cancelled;
  Past& past;  ///< What the kernel follows, and then includes it.
};

struct DispatchOutcome {
  hsa_status_t status = HSA_STATUS_SUCCESS;
  Address fault_address = 0;  ///< With HSA_STATUS_ERROR_MEMORY_FAULT.
};

/// Checks a dispatch packet and runs its kernel. What goes wrong has been printed when it returns.
DispatchOutcome dispatch(Runtime& runtime, const Dispatch& request);

}  // namespace tenure::sim::hsa
