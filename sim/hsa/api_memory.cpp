// Memory pools, access rights and locked host memory.

#include <algorithm>

#include "sim/driver_support/heap_blocks.h"
#include "sim/hsa/call.h"
#include "tenure/memory_checker.h"

using namespace tenure::sim;
using namespace tenure::sim::hsa;

namespace {

constexpr size_t kPage = 4096;

bool is_from_pool(const Allocation& allocation) {
  return allocation.kind == MemoryKind::kDevice || allocation.kind == MemoryKind::kPinned;
}

/// The allocation that a pool gave out at exactly `pointer`, or null.
AllocationPtr pool_allocation(const Call& call, const void* pointer) {
  AllocationPtr allocation = call.memory.find(address_of(pointer));
  return allocation && allocation->base == address_of(pointer) && is_from_pool(*allocation)
             ? allocation
             : nullptr;
}

hsa_amd_memory_pool_access_t access_to(const Pool& pool, const Agent& agent) {
  if (pool.device == agent.device)
    return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  return pool.segment == HSA_AMD_SEGMENT_GLOBAL && agent.is_gpu()
             ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
             : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

hsa_amd_pointer_info_t describe(const Topology& topology, const Allocation& allocation) {
  const bool is_on_device = allocation.is_on_device();
  const bool is_locked = allocation.kind == MemoryKind::kRegistered;
  auto* const base = reinterpret_cast<std::byte*>(allocation.base);
  return {.type = is_locked ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA,
          .agentBaseAddress = base,
          // The vendor's runtime gives this even where the host has no access.
          .hostBaseAddress = is_locked ? allocation.data : base,
          .sizeInBytes = allocation.bytes,
          .agentOwner = topology.agent_of(is_on_device ? allocation.device : Agent::kCpu).handle,
          .global_flags = allocation.kind == MemoryKind::kPinned
                              ? HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED
                              : HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED};
}

/// Calls `visit` with each attribute and the GPU that it names. It knows only `expected`.
template <class Visit>
hsa_status_t visit_access(const Call& call, const void* host, size_t bytes,
                          std::span<hsa_amd_svm_attribute_pair_t> attributes,
                          hsa_amd_svm_attribute_t expected, Visit visit) {
  if (!call.runtime.locks_in_place || address_of(host) >= kHostAddressEnd ||
      bytes - 1 >= kHostAddressEnd)
    return HSA_STATUS_ERROR;
  for (hsa_amd_svm_attribute_pair_t& pair : attributes) {
    if (pair.attribute != expected)
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    const Agent* agent = call.find(hsa_agent_t{pair.value});
    if (agent == nullptr || !agent->is_gpu())
      return HSA_STATUS_ERROR_INVALID_AGENT;
    visit(pair, agent->device);
  }
  return HSA_STATUS_SUCCESS;
}

}  // namespace

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t handle, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void*), void* data) {
  return Call::run(__func__, [&](const Call& call) {
    const Agent* agent = call.find(handle);
    if (agent == nullptr)
      return HSA_STATUS_ERROR_INVALID_AGENT;
    if (callback == nullptr)
      return call.reject_null();
    for (const Pool& pool : call.runtime.topology.pools())
      if (pool.device == agent->device)
        if (const hsa_status_t status = callback(pool.handle, data); status != HSA_STATUS_SUCCESS)
          return status;
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t handle,
                                          hsa_amd_memory_pool_info_t attribute, void* value) {
  return Call::run(__func__, [&](const Call& call) {
    const Pool* pool = call.find(handle);
    if (pool == nullptr)
      return HSA_STATUS_ERROR_INVALID_MEMORY_POOL;
    if (value == nullptr)
      return call.reject_null();
    const bool allocates = pool->segment == HSA_AMD_SEGMENT_GLOBAL;
    switch (attribute) {
      case HSA_AMD_MEMORY_POOL_INFO_SEGMENT: return answer<hsa_amd_segment_t>(value, pool->segment);
      case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return answer<uint32_t>(value, pool->flags);
      case HSA_AMD_MEMORY_POOL_INFO_SIZE: return answer<size_t>(value, pool->bytes);
      case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED: return answer<bool>(value, allocates);
      case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
      case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
        return answer<size_t>(value, allocates ? kPage : 0);
      case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
        return answer<bool>(value, pool->device == Agent::kCpu);
      case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
        return answer<size_t>(value, allocates ? pool->bytes : 0);
      default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
  });
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent_handle,
                                                hsa_amd_memory_pool_t pool_handle,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void* value) {
  return Call::run(__func__, [&](const Call& call) {
    const Agent* agent = call.find(agent_handle);
    if (agent == nullptr)
      return HSA_STATUS_ERROR_INVALID_AGENT;
    const Pool* pool = call.find(pool_handle);
    if (pool == nullptr)
      return HSA_STATUS_ERROR_INVALID_MEMORY_POOL;
    if (value == nullptr)
      return call.reject_null();
    const hsa_amd_memory_pool_access_t access = access_to(*pool, *agent);
    const bool has_link = access == HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
    switch (attribute) {
      case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
        return answer<hsa_amd_memory_pool_access_t>(value, access);
      case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS:
        return answer<uint32_t>(value, has_link ? 1 : 0);
      case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
        return has_link ? answer<hsa_amd_memory_pool_link_info_t>(
                              value, {.atomic_support_32bit = true,
                                      .atomic_support_64bit = true,
                                      .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
                                      .numa_distance = 20})
                        : HSA_STATUS_SUCCESS;
      default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
  });
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t handle, size_t bytes,
                                          uint32_t /*flags*/, void** pointer) {
  return Call::run(__func__, [&](const Call& call) {
    const Pool* pool = call.find(handle);
    if (pool == nullptr)
      return HSA_STATUS_ERROR_INVALID_MEMORY_POOL;
    if (pointer == nullptr)
      return call.reject_null();
    if (bytes == 0)
      return call.reject_argument("the size is zero");
    if (pool->segment != HSA_AMD_SEGMENT_GLOBAL)
      return call.reject(HSA_STATUS_ERROR_INVALID_ALLOCATION, "the pool allows no allocation");
    if (bytes > pool->bytes)
      return HSA_STATUS_ERROR_INVALID_ALLOCATION;

    const bool is_on_host = pool->device == Agent::kCpu;
    const AllocationPtr allocation =
        call.memory.allocate({.kind = is_on_host ? MemoryKind::kPinned : MemoryKind::kDevice,
                              .device = is_on_host ? 0 : pool->device,
                              .bytes = bytes,
                              .alignment = kPage});
    if (!allocation)
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *pointer = reinterpret_cast<void*>(allocation->base);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_memory_pool_free(void* pointer) {
  return Call::run(__func__, [&](const Call& call) {
    if (pointer == nullptr)
      return HSA_STATUS_SUCCESS;
    const AllocationPtr allocation = pool_allocation(call, pointer);
    if (allocation && call.memory.free(*allocation))
      return HSA_STATUS_SUCCESS;
    return call.diagnose(HSA_STATUS_ERROR_INVALID_ALLOCATION,
                         call.memory.explain_free(address_of(pointer)));
  });
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t agent_count, const hsa_agent_t* agents,
                                         const uint32_t* flags, const void* pointer) {
  return Call::run(__func__, [&](const Call& call) {
    if (agent_count == 0 || agents == nullptr || flags != nullptr)
      return call.reject_argument("it needs agents, and takes no flags");
    const std::optional<DeviceSet> gpus = call.find_gpus({agents, agent_count});
    if (!gpus)
      return HSA_STATUS_ERROR_INVALID_AGENT;
    const AllocationPtr allocation = pool_allocation(call, pointer);
    if (!allocation)
      return call.reject(HSA_STATUS_ERROR, "{} is not the start of a pool's allocation", pointer);
    // The list replaces the one before; only the owner keeps its access without being named.
    allocation->accessible =
        *gpus | (allocation->is_on_device() ? only_device(allocation->device) : 0);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_memory_lock(void* host, size_t bytes, hsa_agent_t* agents, int agent_count,
                                 void** agent_address) {
  return Call::run(__func__, [&](const Call& call) {
    if (host == nullptr || agent_address == nullptr)
      return call.reject_null();
    if (bytes == 0 || agent_count < 0 || (agents == nullptr) != (agent_count == 0))
      return call.reject_argument("the size is zero, or the agents do not match their count");
    const std::optional<DeviceSet> gpus =
        agents == nullptr ? kAllDevices
                          : call.find_gpus({agents, static_cast<size_t>(agent_count)});
    if (!gpus)
      return HSA_STATUS_ERROR_INVALID_AGENT;
    if (address_of(host) >= kHostAddressEnd || bytes > kAddressSpaceBytes / 2)
      return HSA_STATUS_ERROR;
    if (const AllocationPtr own = call.memory.find(address_of(host)); own && is_from_pool(*own))
      return HSA_STATUS_ERROR;

    if (call.runtime.locks_in_place) {
      call.runtime.shared_pages.lock(address_of(host), bytes, *gpus);
      *agent_address = host;
      return HSA_STATUS_SUCCESS;
    }
    AllocationPtr range =
        call.memory.register_host(host, bytes, *gpus, Memory::HostAddress::kAlias);
    *agent_address = reinterpret_cast<void*>(range->base);
    call.runtime.locked.add(std::move(range));
    return HSA_STATUS_SUCCESS;
  });
}

/// The pool says how the range is to be cached, and there are no caches.
hsa_status_t hsa_amd_memory_lock_to_pool(void* host, size_t bytes, hsa_agent_t* agents,
                                         int agent_count, hsa_amd_memory_pool_t /*pool*/,
                                         uint32_t /*flags*/, void** agent_address) {
  return hsa_amd_memory_lock(host, bytes, agents, agent_count, agent_address);
}

hsa_status_t hsa_amd_memory_unlock(void* host) {
  return Call::run(__func__, [&](const Call& call) {
    if (host == nullptr || call.runtime.shared_pages.unlock(address_of(host)))
      return HSA_STATUS_SUCCESS;
    const AllocationPtr range = call.runtime.locked.remove(host);
    // The vendor's runtime never fails this.
    if (!range)
      return call.reject(HSA_STATUS_SUCCESS, "no locked range starts at {}", host);
    call.memory.free(*range);
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_pointer_info(const void* pointer, hsa_amd_pointer_info_t* info,
                                  void* (*allocate)(size_t), uint32_t* agent_count,
                                  hsa_agent_t** agents) {
  return Call::run(__func__, [&](const Call& call) {
    if (pointer == nullptr || info == nullptr)
      return call.reject_null();
    if (info->size == 0)
      return call.reject_argument("the size of the result is not set");
    AllocationPtr allocation = call.memory.find(address_of(pointer));
    if (!allocation)
      allocation = call.runtime.locked.find(pointer);
    // It keeps no record of what it locks in place.
    if (allocation && allocation->kind == MemoryKind::kRegistered && call.runtime.locks_in_place)
      allocation = nullptr;

    const Topology& topology = call.runtime.topology;
    hsa_amd_pointer_info_t found =
        allocation ? describe(topology, *allocation) : hsa_amd_pointer_info_t{};
    found.size = std::min<size_t>(info->size, sizeof found);
    std::memcpy(info, &found, found.size);
    if (!allocation || allocate == nullptr || agent_count == nullptr || agents == nullptr)
      return HSA_STATUS_SUCCESS;

    std::vector<hsa_agent_t> accessible;
    for (const Agent& agent : topology.agents())
      if (agent.is_gpu() && (allocation->accessible & only_device(agent.device)) != 0)
        accessible.push_back(agent.handle);
    *agents = static_cast<hsa_agent_t*>(allocate(accessible.size() * sizeof(hsa_agent_t)));
    if (*agents == nullptr)
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *agent_count = std::ranges::copy(accessible, *agents).out - *agents;
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_svm_attributes_get(void* host, size_t bytes,
                                        hsa_amd_svm_attribute_pair_t* attributes, size_t count) {
  return Call::run(__func__, [&](const Call& call) {
    // Like the kernel's driver, it passes over the pages that it knows nothing of.
    const auto query = [&](hsa_amd_svm_attribute_pair_t& pair, int device) {
      const SharedPages::Counts pages =
          call.runtime.shared_pages.count(address_of(host), bytes, device);
      if (pages.known != 0 && pages.open == pages.known)
        pair.attribute = HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE;
      else
        pair.attribute = call.memory.is_unified() ? HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE
                                                  : HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
    };
    return visit_access(call, host, bytes, {attributes, count}, HSA_AMD_SVM_ATTRIB_ACCESS_QUERY,
                        query);
  });
}

hsa_status_t hsa_amd_svm_attributes_set(void* host, size_t bytes,
                                        hsa_amd_svm_attribute_pair_t* attributes, size_t count) {
  return Call::run(__func__, [&](const Call& call) {
    const auto open = [&](hsa_amd_svm_attribute_pair_t&, int device) {
      call.runtime.shared_pages.open_for_good(address_of(host), bytes, only_device(device));
    };
    return visit_access(call, host, bytes, {attributes, count},
                        HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE, open);
  });
}

void tenure_mark_usable(uint64_t base, uint64_t bytes) {
  run_or_end([&] { Runtime::get().driver.mark_usable(base, bytes); });
}

uint64_t tenure_allocate_heap_block(uint64_t heap, uint64_t bytes, uint64_t alignment) {
  return run_or_end(
      [&] { return allocate_heap_block(Runtime::get().driver, heap, bytes, alignment); });
}

void tenure_free_heap_block(uint64_t block) {
  run_or_end([&] { free_heap_block(Runtime::get().driver, block); });
}

int tenure_is_checking() { return Runtime::get().driver.observer() != nullptr; }

void tenure_note_data(const tenure_data_event* event) {
  run_or_end([&] { Runtime::get().driver.note_data(*event); });
}
