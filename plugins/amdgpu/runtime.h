#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "dynamic_hsa/library.h"
#include "plugins/amdgpu/agent.h"
#include "plugins/amdgpu/alarm.h"
#include "plugins/amdgpu/fault_listener.h"
#include "plugins/amdgpu/options.h"
#include "plugins/amdgpu/pinned_memory.h"
#include "plugins/amdgpu/signal.h"

namespace tenure::amdgpu {

/// What all GPUs share. Member order is teardown order, so hsa_shut_down comes last.
struct Runtime {
  Runtime(std::unique_ptr<hsa::Library> opened, const Options& options, Topology found)
      : library(std::move(opened)),
        options(options),
        topology(std::move(found)),
        signals(hsa, alarm, options, topology.ticks_per_second) {}

  const std::unique_ptr<hsa::Library> library;
  const hsa::Library& hsa = *library;
  const Options options;
  const Topology topology;
  Alarm alarm{hsa};
  SignalPool signals;
  FaultListener faults{hsa, alarm, signals};
  PinnedMemory pinned_memory{hsa, topology.agents};
  /// Held across share_allocation, and guards the set.
  std::mutex sharing_mutex;
  /// Our allocations in device memory. A code object's memory looks the same to
  /// hsa_amd_pointer_info, but only a pool's may be shared.
  std::set<const void*> shareable;
};

}  // namespace tenure::amdgpu
