#pragma once

// AMD's extensions to the HSA runtime's interface, on the same terms as hsa.h.

#include "dynamic_hsa/api/hsa.h"

/// The numbers of the bits of HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES.
enum hsa_amd_agent_memory_properties_t : uint32_t {
  HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU = 1,  // After ROCm 5.2.
};

enum hsa_amd_signal_attribute_t : uint32_t {
  HSA_AMD_SIGNAL_AMD_GPU_ONLY = 1,
  HSA_AMD_SIGNAL_IPC = 2
};

// Memory pools.

using hsa_amd_memory_pool_t = struct hsa_amd_memory_pool_s {
  uint64_t handle;
};

enum hsa_amd_segment_t : uint32_t { HSA_AMD_SEGMENT_GLOBAL = 0, HSA_AMD_SEGMENT_GROUP = 3 };

enum hsa_amd_memory_pool_global_flag_t : uint32_t {
  HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT = 1,
  HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED = 2,
  HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED = 4,
};

enum hsa_amd_memory_pool_info_t : uint32_t {
  HSA_AMD_MEMORY_POOL_INFO_SEGMENT = 0,
  HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS = 1,
  HSA_AMD_MEMORY_POOL_INFO_SIZE = 2,
  HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED = 5,
  HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE = 6,
  HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT = 7,
  HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL = 15,
  HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE = 16,
};

enum hsa_amd_agent_memory_pool_info_t : uint32_t {
  HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS = 0,
  HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS = 1,
  HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO = 2,
};

enum hsa_amd_link_info_type_t : uint32_t { HSA_AMD_LINK_INFO_TYPE_PCIE = 2 };

using hsa_amd_memory_pool_link_info_t = struct hsa_amd_memory_pool_link_info_s {
  uint32_t min_latency;
  uint32_t max_latency;
  uint32_t min_bandwidth;
  uint32_t max_bandwidth;
  bool atomic_support_32bit;
  bool atomic_support_64bit;
  bool coherent_support;
  hsa_amd_link_info_type_t link_type;
  uint32_t numa_distance;
};

enum hsa_amd_memory_pool_access_t : uint32_t {
  HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED = 0,
  HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT = 1,
  HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT = 2,
};

enum hsa_amd_pointer_type_t : uint32_t {
  HSA_EXT_POINTER_TYPE_UNKNOWN = 0,
  HSA_EXT_POINTER_TYPE_HSA = 1,
  HSA_EXT_POINTER_TYPE_LOCKED = 2,
};

/// The caller sets `size`, and the runtime writes no more than that.
using hsa_amd_pointer_info_t = struct hsa_amd_pointer_info_s {
  uint32_t size;
  hsa_amd_pointer_type_t type;
  void* agentBaseAddress;
  void* hostBaseAddress;
  size_t sizeInBytes;
  void* userData;
  hsa_agent_t agentOwner;
  uint32_t global_flags;
};

// Shared virtual memory: host pages that GPUs reach at the host's own address.

enum hsa_amd_svm_attribute_t : uint32_t {
  HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE = 0x200,
  HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE = 0x201,
  HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS = 0x202,
  HSA_AMD_SVM_ATTRIB_ACCESS_QUERY = 0x203,  ///< The answer takes its place.
};

/// With the attributes above, the value is an agent's handle.
using hsa_amd_svm_attribute_pair_t = struct hsa_amd_svm_attribute_pair_s {
  uint64_t attribute;
  uint64_t value;
};

using hsa_pitched_ptr_t = struct hsa_pitched_ptr_s {
  void* base;
  size_t pitch;
  size_t slice;
};
enum hsa_amd_copy_direction_t : uint32_t {};

using hsa_amd_queue_priority_t = enum hsa_amd_queue_priority_s : uint32_t {
  HSA_AMD_QUEUE_PRIORITY_HIGH = 2,
};

/// One bit for each copy engine.
enum hsa_amd_sdma_engine_id : uint32_t {};
using hsa_amd_sdma_engine_id_t = hsa_amd_sdma_engine_id;

// Profiling. Times are in the system's timestamp units.

using hsa_amd_profiling_dispatch_time_t = struct hsa_amd_profiling_dispatch_time_s {
  uint64_t start;
  uint64_t end;
};
using hsa_amd_profiling_async_copy_time_t = struct hsa_amd_profiling_async_copy_time_s {
  uint64_t start;
  uint64_t end;
};

// Faults.

using hsa_amd_event_type_t = enum hsa_amd_event_type_s : uint32_t {
  HSA_AMD_GPU_MEMORY_FAULT_EVENT = 0,
  HSA_AMD_GPU_HW_EXCEPTION_EVENT = 1,  // After ROCm 5.2.
};

enum hsa_amd_memory_fault_reason_t : uint32_t {
  HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT = 1U << 0,
  HSA_AMD_MEMORY_FAULT_READ_ONLY = 1U << 1,
  HSA_AMD_MEMORY_FAULT_NX = 1U << 2,
  HSA_AMD_MEMORY_FAULT_HOST_ONLY = 1U << 3,
  HSA_AMD_MEMORY_FAULT_DRAMECC = 1U << 4,
  HSA_AMD_MEMORY_FAULT_IMPRECISE = 1U << 5,
  HSA_AMD_MEMORY_FAULT_SRAMECC = 1U << 6,
  HSA_AMD_MEMORY_FAULT_HANG = 1U << 31,
};

using hsa_amd_gpu_memory_fault_info_t = struct hsa_amd_gpu_memory_fault_info_s {
  hsa_agent_t agent;
  uint64_t virtual_address;
  uint32_t fault_reason_mask;
};

/// The vendor's has a union of one member per type of event. Each starts with the agent.
using hsa_amd_event_t = struct hsa_amd_event_s {
  hsa_amd_event_type_t event_type;
  hsa_amd_gpu_memory_fault_info_t memory_fault;
};

using hsa_amd_system_event_callback_t = hsa_status_t (*)(const hsa_amd_event_t* event, void* data);
using hsa_amd_signal_handler = bool (*)(hsa_signal_value_t value, void* data);

#pragma GCC visibility push(default)
extern "C" {

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void*), void* data);
hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t attribute, void* value);
hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void* value);
hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags,
                                          void** memory);
hsa_status_t hsa_amd_memory_pool_free(void* memory);
hsa_status_t hsa_amd_agents_allow_access(uint32_t agent_count, const hsa_agent_t* agents,
                                         const uint32_t* flags, const void* memory);

hsa_status_t hsa_amd_memory_lock(void* host, size_t bytes, hsa_agent_t* agents, int agent_count,
                                 void** agent_address);
hsa_status_t hsa_amd_memory_lock_to_pool(void* host, size_t bytes, hsa_agent_t* agents,
                                         int agent_count, hsa_amd_memory_pool_t pool,
                                         uint32_t flags, void** agent_address);
hsa_status_t hsa_amd_memory_unlock(void* host);
hsa_status_t hsa_amd_pointer_info(const void* pointer, hsa_amd_pointer_info_t* info,
                                  void* (*allocate)(size_t), uint32_t* agent_count,
                                  hsa_agent_t** agents);
hsa_status_t hsa_amd_svm_attributes_get(void* host, size_t bytes,
                                        hsa_amd_svm_attribute_pair_t* attributes, size_t count);
hsa_status_t hsa_amd_svm_attributes_set(void* host, size_t bytes,
                                        hsa_amd_svm_attribute_pair_t* attributes, size_t count);

hsa_status_t hsa_amd_memory_fill(void* memory, uint32_t value, size_t count);
hsa_status_t hsa_amd_memory_async_copy(void* to, hsa_agent_t to_agent, const void* from,
                                       hsa_agent_t from_agent, size_t bytes,
                                       uint32_t dependency_count, const hsa_signal_t* dependencies,
                                       hsa_signal_t completion);
hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t* to, const hsa_dim3_t* to_start,
                                            const hsa_pitched_ptr_t* from,
                                            const hsa_dim3_t* from_start, const hsa_dim3_t* extent,
                                            hsa_agent_t agent, hsa_amd_copy_direction_t direction,
                                            uint32_t dependency_count,
                                            const hsa_signal_t* dependencies,
                                            hsa_signal_t completion);
hsa_status_t hsa_amd_memory_async_copy_on_engine(  // After ROCm 5.2.
    void* to, hsa_agent_t to_agent, const void* from, hsa_agent_t from_agent, size_t bytes,
    uint32_t dependency_count, const hsa_signal_t* dependencies, hsa_signal_t completion,
    hsa_amd_sdma_engine_id_t engine, bool force_sdma);
hsa_status_t hsa_amd_memory_copy_engine_status(  // After ROCm 5.2.
    hsa_agent_t to_agent, hsa_agent_t from_agent, uint32_t* idle_engines);

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial, uint32_t consumer_count,
                                   const hsa_agent_t* consumers, uint64_t attributes,
                                   hsa_signal_t* signal);
hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t value, hsa_amd_signal_handler handler,
                                          void* data);
hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback,
                                                   void* data);

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t* queue, hsa_amd_queue_priority_t priority);

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t* queue, int enable);
hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable);
hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* times);
hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t* times);

}  // extern "C"
#pragma GCC visibility pop
