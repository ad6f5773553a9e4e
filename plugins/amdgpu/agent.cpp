#include "plugins/amdgpu/agent.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "common/base/text.h"

namespace tenure::amdgpu {
namespace {

using hsa::Library;
using Name = std::array<char, 64>;

/// The callback of every hsa_*iterate* call: `list` is a std::vector<T>.
template <class T>
hsa_status_t append(T item, void* list) {
  static_cast<std::vector<T>*>(list)->push_back(item);
  return HSA_STATUS_SUCCESS;
}

template <class T>
Result<T> attribute(const Library& hsa, hsa_agent_t agent, hsa_agent_info_t which) {
  T value{};
  TENURE_TRY(TENURE_HSA(hsa, hsa_agent_get_info, agent, which, &value));
  return value;
}

/// Zero from a runtime that is older than the attribute.
template <class T>
Result<T> newer_attribute(const Library& hsa, hsa_agent_t agent, hsa_agent_info_t which) {
  T value{};
  const hsa_status_t status = hsa.hsa_agent_get_info(agent, which, &value);
  if (status != HSA_STATUS_ERROR_INVALID_ARGUMENT)
    TENURE_TRY(hsa.check(status, "hsa_agent_get_info"));
  return value;
}

template <class T>
Result<T> attribute(const Library& hsa, hsa_amd_memory_pool_t pool,
                    hsa_amd_memory_pool_info_t which) {
  T value{};
  TENURE_TRY(TENURE_HSA(hsa, hsa_amd_memory_pool_get_info, pool, which, &value));
  return value;
}

/// An agent's first pool of each kind.
struct Pools {
  std::optional<hsa_amd_memory_pool_t> coarse_grained, fine_grained, kernarg, group;
};

Result<Pools> find_pools(const Library& hsa, hsa_agent_t agent) {
  std::vector<hsa_amd_memory_pool_t> all;
  TENURE_TRY(TENURE_HSA(hsa, hsa_amd_agent_iterate_memory_pools, agent, append, &all));

  Pools pools;
  for (const hsa_amd_memory_pool_t pool : all) {
    const auto offer = [&](auto& chosen) { chosen = chosen.value_or(pool); };
    const auto segment =
        TENURE_TRY(attribute<hsa_amd_segment_t>(hsa, pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT));
    if (segment == HSA_AMD_SEGMENT_GROUP)
      offer(pools.group);
    if (segment != HSA_AMD_SEGMENT_GLOBAL ||
        !TENURE_TRY(attribute<bool>(hsa, pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED)))
      continue;
    const auto flags =
        TENURE_TRY(attribute<uint32_t>(hsa, pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS));
    if ((flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT) != 0)
      offer(pools.kernarg);
    else if ((flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED) != 0)
      offer(pools.fine_grained);
    else if ((flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED) != 0)
      offer(pools.coarse_grained);
  }
  return pools;
}

Result<std::vector<AmdgpuTarget>> find_targets(const Library& hsa, hsa_agent_t agent) {
  std::vector<hsa_isa_t> isas;
  TENURE_TRY(TENURE_HSA(hsa, hsa_agent_iterate_isas, agent, append, &isas));
  if (isas.empty())
    return fail("hsa_agent_iterate_isas gave no instruction set for a GPU");

  std::vector<AmdgpuTarget> targets;
  for (const hsa_isa_t isa : isas) {
    uint32_t length = 0;
    TENURE_TRY(TENURE_HSA(hsa, hsa_isa_get_info_alt, isa, HSA_ISA_INFO_NAME_LENGTH, &length));
    // The runtime counts and writes a terminator, though its header says otherwise.
    std::vector<char> name(length + 1);
    TENURE_TRY(TENURE_HSA(hsa, hsa_isa_get_info_alt, isa, HSA_ISA_INFO_NAME, name.data()));
    targets.push_back(AmdgpuTarget::parse(name.data()));
  }
  return targets;
}

Result<HostAgent> nearest_host(const Library& hsa, hsa_agent_t gpu,
                               const std::vector<HostAgent>& hosts) {
  if (hosts.empty())
    return fail("the HSA runtime offers no host memory for kernel arguments");
  if (hosts.size() == 1)
    return hosts.front();
  const auto nearest =
      TENURE_TRY(newer_attribute<hsa_agent_t>(hsa, gpu, HSA_AMD_AGENT_INFO_NEAREST_CPU));
  for (const HostAgent& host : hosts) {
    if (host.handle.handle == nearest.handle)
      return host;
  }
  return hosts.front();
}

Result<Agent> describe_agent(const Library& hsa, hsa_agent_t gpu, const Pools& pools,
                             const HostAgent& host) {
  const auto count = [&](hsa_agent_info_t which) { return attribute<uint32_t>(hsa, gpu, which); };
  Agent agent{.handle = gpu, .host = host};
  agent.profile = TENURE_TRY(attribute<hsa_profile_t>(hsa, gpu, HSA_AGENT_INFO_PROFILE));
  // An integrated GPU may have no memory of its own.
  agent.device_pool =
      pools.coarse_grained.value_or(pools.fine_grained.value_or(host.fine_grained_pool));
  agent.targets = TENURE_TRY(find_targets(hsa, gpu));
  agent.most_queues = TENURE_TRY(count(HSA_AGENT_INFO_QUEUES_MAX));
  agent.least_queue_size = TENURE_TRY(count(HSA_AGENT_INFO_QUEUE_MIN_SIZE));
  agent.most_queue_size = TENURE_TRY(count(HSA_AGENT_INFO_QUEUE_MAX_SIZE));
  return agent;
}

std::optional<std::string> why_no_host_access(const Agent& agent) {
  const AmdgpuTarget& target = agent.targets.front();
  if (agent.profile == HSA_PROFILE_FULL || target.xnack == true)
    return std::nullopt;
  if (!target.xnack)
    return fmt::format("{} has no XNACK, so it cannot fault host pages in", target.id());
  return fmt::format("XNACK is off on {} (try HSA_XNACK=1)", target.id());
}

/// Before the runtime had an attribute for it, only its chip id told an MI300A from an MI300X.
Result<bool> is_apu(const Library& hsa, const Agent& agent) {
  constexpr uint32_t kMi300a = 0x74a0;
  const auto properties = TENURE_TRY(
      newer_attribute<uint64_t>(hsa, agent.handle, HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES));
  return (properties >> HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU & 1) != 0 ||
         TENURE_TRY(attribute<uint32_t>(hsa, agent.handle, HSA_AMD_AGENT_INFO_CHIP_ID)) == kMi300a;
}

Result<DeviceProperties> describe_device(const Library& hsa, const Agent& agent, const Pools& pools,
                                         const Options& options) {
  const hsa_agent_t gpu = agent.handle;
  const auto count = [&](hsa_agent_info_t which) { return attribute<uint32_t>(hsa, gpu, which); };
  const auto size = [&](hsa_amd_memory_pool_t pool) {
    return attribute<size_t>(hsa, pool, HSA_AMD_MEMORY_POOL_INFO_SIZE);
  };

  DeviceProperties device;
  Name name = TENURE_TRY(newer_attribute<Name>(hsa, gpu, HSA_AMD_AGENT_INFO_PRODUCT_NAME));
  name.back() = '\0';
  device.name = name.front() != '\0' ? trim(name.data()) : "AMD GPU";
  device.architecture = agent.targets.front().id();
  device.memory_bytes = TENURE_TRY(size(agent.device_pool));
  if (pools.group)
    device.shared_bytes_per_block = TENURE_TRY(size(*pools.group));
  device.compute_units = TENURE_TRY(count(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT));
  device.warp_size = TENURE_TRY(count(HSA_AGENT_INFO_WAVEFRONT_SIZE));
  device.max_warps_per_compute_unit = TENURE_TRY(count(HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU));
  device.max_threads_per_block = std::max(TENURE_TRY(count(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE)), 1U);
  // HSA limits a grid in work-items, so this many blocks fit whatever their size.
  const auto grid = TENURE_TRY(attribute<hsa_dim3_t>(hsa, gpu, HSA_AGENT_INFO_GRID_MAX_DIM));
  device.max_blocks = grid.x / device.max_threads_per_block;
  device.preferred_blocks = device.compute_units * options.teams_per_compute_unit;
  device.preferred_threads = std::min(256U, device.max_threads_per_block);
  device.clock_frequency =
      TENURE_TRY(newer_attribute<uint64_t>(hsa, gpu, HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY));
  device.why_no_host_access = why_no_host_access(agent);
  if (agent.targets.front().xnack == true)
    device.maps_host_memory = options.maps_like_apu || TENURE_TRY(is_apu(hsa, agent));
  device.details.emplace_back("driver", hsa.path());
  return device;
}

}  // namespace

Result<Topology> Topology::discover(const Library& hsa, const Options& options) {
  std::vector<hsa_agent_t> all;
  TENURE_TRY(TENURE_HSA(hsa, hsa_iterate_agents, append, &all));

  std::vector<HostAgent> hosts;
  std::vector<hsa_agent_t> gpus;
  for (const hsa_agent_t agent : all) {
    const auto type = TENURE_TRY(attribute<hsa_device_type_t>(hsa, agent, HSA_AGENT_INFO_DEVICE));
    if (type == HSA_DEVICE_TYPE_GPU)
      gpus.push_back(agent);
    if (type != HSA_DEVICE_TYPE_CPU)
      continue;
    // A NUMA node may have no memory.
    const Pools pools = TENURE_TRY(find_pools(hsa, agent));
    if (pools.kernarg)
      hosts.push_back({agent, pools.fine_grained.value_or(*pools.kernarg), *pools.kernarg});
  }

  Topology topology;
  TENURE_TRY(TENURE_HSA(hsa, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY,
                        &topology.ticks_per_second));
  for (const hsa_agent_t gpu : gpus) {
    const Pools pools = TENURE_TRY(find_pools(hsa, gpu));
    const HostAgent host = TENURE_TRY(nearest_host(hsa, gpu, hosts));
    Agent agent = TENURE_TRY(describe_agent(hsa, gpu, pools, host));
    topology.properties.push_back(TENURE_TRY(describe_device(hsa, agent, pools, options)));
    topology.agents.push_back(std::move(agent));
  }
  return topology;
}

}  // namespace tenure::amdgpu
