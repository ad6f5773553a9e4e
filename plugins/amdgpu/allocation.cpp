#include "plugins/amdgpu/allocation.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace tenure::amdgpu {
namespace {

Status allow_access(const hsa::Library& hsa, std::span<const hsa_agent_t> agents,
                    const void* base) {
  return TENURE_HSA(hsa, hsa_amd_agents_allow_access, agents.size(), agents.data(), nullptr, base);
}

}  // namespace

Result<Allocation> allocate(const hsa::Library& hsa, hsa_amd_memory_pool_t pool, size_t bytes,
                            std::span<const hsa_agent_t> guests) {
  void* memory = nullptr;
  const hsa_status_t status =
      hsa.hsa_amd_memory_pool_allocate(pool, std::max<size_t>(bytes, 1), 0, &memory);
  if (status != HSA_STATUS_SUCCESS) {
    Failure failure = hsa.failure(status, "hsa_amd_memory_pool_allocate");
    // This is the answer to a request that is larger than the whole pool.
    if (status == HSA_STATUS_ERROR_INVALID_ALLOCATION)
      failure.value().kind = Error::Kind::kOutOfMemory;
    return failure;
  }
  Allocation allocation(static_cast<std::byte*>(memory), {&hsa});
  if (!guests.empty())
    TENURE_TRY(allow_access(hsa, guests, memory));
  return allocation;
}

Result<PointerInfo> PointerInfo::of(const hsa::Library& hsa, const void* address) {
  PointerInfo info{{.size = sizeof(hsa_amd_pointer_info_t)}};
  uint32_t count = 0;
  hsa_agent_t* agents = nullptr;
  const hsa_status_t status =
      hsa.hsa_amd_pointer_info(address, &info, std::malloc, &count, &agents);
  const std::unique_ptr<void, void (*)(void*)> list(agents, std::free);
  TENURE_TRY(hsa.check(status, "hsa_amd_pointer_info"));
  info.agents_with_access.assign(agents, agents + count);
  return info;
}

bool PointerInfo::allows(hsa_agent_t agent) const {
  return std::any_of(agents_with_access.begin(), agents_with_access.end(),
                     [&](hsa_agent_t other) { return other.handle == agent.handle; });
}

Result<bool> share_allocation(const hsa::Library& hsa, const std::set<const void*>& shareable,
                              DeviceAddress address, hsa_agent_t gpu) {
  PointerInfo info = TENURE_TRY(PointerInfo::of(hsa, address.pointer()));
  if (info.allows(gpu))
    return true;
  if (!shareable.contains(info.agentBaseAddress))
    return false;
  info.agents_with_access.push_back(gpu);
  TENURE_TRY(allow_access(hsa, info.agents_with_access, info.agentBaseAddress));
  return true;
}

}  // namespace tenure::amdgpu
