#pragma once

// Memory from the runtime's pools, and which GPUs may reach it.

#include <set>
#include <span>
#include <vector>

#include "common/device/types.h"
#include "dynamic_hsa/library.h"

namespace tenure::amdgpu {

struct FreeMemory {
  using Handle = std::byte*;
  static constexpr Resource kKind = Resource::kAllocation;
  const hsa::Library* hsa;
  Status operator()(std::byte* memory) const {
    return TENURE_HSA(*hsa, hsa_amd_memory_pool_free, memory);
  }
};
using Allocation = Owner<FreeMemory>;

/// Whole pages, which the pool's owner and `guests` can reach.
Result<Allocation> allocate(const hsa::Library& hsa, hsa_amd_memory_pool_t pool, size_t bytes,
                            std::span<const hsa_agent_t> guests);

/// What the runtime knows of the allocation or the locked range around an address.
struct PointerInfo : hsa_amd_pointer_info_t {
  std::vector<hsa_agent_t> agents_with_access;

  static Result<PointerInfo> of(const hsa::Library& hsa, const void* address);
  bool allows(hsa_agent_t agent) const;
};

/// Lets `gpu` reach the allocation around `address` too, or answers false if it is not `shareable`.
/// Each grant replaces the whole list of agents, so callers must take turns.
Result<bool> share_allocation(const hsa::Library& hsa, const std::set<const void*>& shareable,
                              DeviceAddress address, hsa_agent_t gpu);

}  // namespace tenure::amdgpu
