#pragma once

#include <vector>

#include "common/device/types.h"
#include "common/image/amdgpu_target.h"
#include "dynamic_hsa/library.h"
#include "plugins/amdgpu/options.h"

namespace tenure::amdgpu {

/// The processor nearest to a GPU, and its memory.
struct HostAgent {
  hsa_agent_t handle;
  hsa_amd_memory_pool_t fine_grained_pool;
  hsa_amd_memory_pool_t kernarg_pool;
};

/// A GPU as the runtime describes it. Nothing here needs releasing.
struct Agent {
  hsa_agent_t handle;
  hsa_profile_t profile;
  hsa_amd_memory_pool_t device_pool;
  HostAgent host;
  /// Its own target, and then any generic ones that it also runs.
  std::vector<AmdgpuTarget> targets;
  uint32_t most_queues;
  uint32_t least_queue_size;
  uint32_t most_queue_size;
};

/// The GPUs in the runtime's order: `properties` describes the agent of the same index.
struct Topology {
  std::vector<Agent> agents;
  std::vector<DeviceProperties> properties;
  /// Of the clock that the runtime's timeouts count.
  uint64_t ticks_per_second = 0;

  static Result<Topology> discover(const hsa::Library& hsa, const Options& options);
};

}  // namespace tenure::amdgpu
