// Starting and stopping, and what the system and its agents say of themselves.

#include "sim/hsa/call.h"

using namespace tenure::sim;
using namespace tenure::sim::hsa;

namespace {

constexpr size_t kNameBytes = 64;

const char* describe(hsa_status_t status) {
#define TENURE_STATUS(name, text) \
  case HSA_STATUS_##name: return "HSA_STATUS_" #name ": " text
  switch (status) {
    TENURE_STATUS(SUCCESS, "no error");
    TENURE_STATUS(INFO_BREAK, "an iteration was ended early");
    TENURE_STATUS(ERROR, "the call failed");
    TENURE_STATUS(ERROR_INVALID_MEMORY_POOL, "no such memory pool");
    TENURE_STATUS(ERROR_MEMORY_APERTURE_VIOLATION, "a kernel made an impossible memory access");
    TENURE_STATUS(ERROR_ILLEGAL_INSTRUCTION, "a kernel met an illegal instruction");
    TENURE_STATUS(ERROR_MEMORY_FAULT, "a kernel touched memory that it cannot reach");
    TENURE_STATUS(ERROR_INVALID_ARGUMENT, "an argument is wrong");
    TENURE_STATUS(ERROR_INVALID_QUEUE_CREATION, "the agent has no such queues");
    TENURE_STATUS(ERROR_INVALID_ALLOCATION, "the allocation is not possible");
    TENURE_STATUS(ERROR_INVALID_AGENT, "no such agent");
    TENURE_STATUS(ERROR_INVALID_SIGNAL, "no such signal");
    TENURE_STATUS(ERROR_INVALID_QUEUE, "no such queue");
    TENURE_STATUS(ERROR_OUT_OF_RESOURCES, "memory or another resource has run out");
    TENURE_STATUS(ERROR_INVALID_PACKET_FORMAT, "a packet is malformed");
    TENURE_STATUS(ERROR_NOT_INITIALIZED, "the runtime is not running");
    TENURE_STATUS(ERROR_INCOMPATIBLE_ARGUMENTS, "the arguments do not fit each other");
    TENURE_STATUS(ERROR_INVALID_ISA, "no such instruction set");
    TENURE_STATUS(ERROR_INVALID_CODE_OBJECT, "the code object is not valid");
    TENURE_STATUS(ERROR_INVALID_EXECUTABLE, "no such executable");
    TENURE_STATUS(ERROR_FROZEN_EXECUTABLE, "the executable is frozen");
    TENURE_STATUS(ERROR_INVALID_SYMBOL_NAME, "no symbol has that name");
    TENURE_STATUS(ERROR_VARIABLE_ALREADY_DEFINED, "a variable is defined twice");
    TENURE_STATUS(ERROR_VARIABLE_UNDEFINED, "a variable is not defined");
    TENURE_STATUS(ERROR_EXCEPTION, "a kernel raised an exception");
    TENURE_STATUS(ERROR_INVALID_ISA_NAME, "no instruction set has that name");
    TENURE_STATUS(ERROR_INVALID_EXECUTABLE_SYMBOL, "no such symbol");
    TENURE_STATUS(ERROR_INVALID_CODE_OBJECT_READER, "no such code object reader");
    default: return nullptr;
  }
#undef TENURE_STATUS
}

/// Attributes that are 32-bit numbers. The CPU has zero for those of kernels and queues.
std::optional<uint32_t> numeric_attribute(const Agent& agent, hsa_agent_info_t attribute) {
  const auto of_gpu = [&](uint32_t value) { return agent.is_gpu() ? value : 0; };
  switch (attribute) {
    case HSA_AGENT_INFO_DEVICE: return agent.is_gpu() ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU;
    case HSA_AGENT_INFO_PROFILE: return agent.is_gpu() ? HSA_PROFILE_BASE : HSA_PROFILE_FULL;
    case HSA_AGENT_INFO_MACHINE_MODEL: return HSA_MACHINE_MODEL_LARGE;
    case HSA_AGENT_INFO_QUEUE_TYPE: return HSA_QUEUE_TYPE_MULTI;
    case HSA_AGENT_INFO_NODE: return agent.device + 1;
    case HSA_AGENT_INFO_FEATURE: return of_gpu(HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    case HSA_AGENT_INFO_WAVEFRONT_SIZE: return of_gpu(agent.target.is_rdna() ? 32 : 64);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return of_gpu(gfx9::kMostGroupSize);
    case HSA_AGENT_INFO_GRID_MAX_SIZE: return of_gpu(UINT32_MAX);
    case HSA_AGENT_INFO_FBARRIER_MAX_SIZE: return of_gpu(32);
    case HSA_AGENT_INFO_QUEUES_MAX: return of_gpu(Queue::kMostPerAgent);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE: return of_gpu(Queue::kLeastPackets);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return of_gpu(Queue::kMostPackets);
    case HSA_AMD_AGENT_INFO_CHIP_ID: return agent.chip_id;
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE: return 64;
    case HSA_AMD_AGENT_INFO_BDFID: return (agent.device + 1) << 8;
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION: return 0;
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH: return of_gpu(4096);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT: return agent.compute_units;
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY: return gfx9::kShaderClockHertz / 1'000'000;
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: return of_gpu(32);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU: return of_gpu(4);
    default: return std::nullopt;
  }
}

}  // namespace

hsa_status_t hsa_init() {
  return Call::run(
      __func__,
      [&](const Call& call) {
        call.runtime.open();
        return HSA_STATUS_SUCCESS;
      },
      Call::Kind::kBeforeInit);
}

hsa_status_t hsa_shut_down() {
  return Call::run(__func__, [&](const Call& call) {
    call.runtime.close();
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_status_string(hsa_status_t status, const char** text) {
  return Call::run(
      __func__,
      [&](const Call& call) {
        if (text == nullptr)
          return call.reject_null();
        const char* description = describe(status);
        return description != nullptr ? answer<const char*>(static_cast<void*>(text), description)
                                      : HSA_STATUS_ERROR_INVALID_ARGUMENT;
      },
      Call::Kind::kBeforeInit);
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* value) {
  return Call::run(__func__, [&](const Call& call) {
    if (value == nullptr)
      return call.reject_null();
    switch (attribute) {
      case HSA_SYSTEM_INFO_VERSION_MAJOR:
      case HSA_SYSTEM_INFO_VERSION_MINOR: return answer<uint16_t>(value, 1);
      case HSA_SYSTEM_INFO_TIMESTAMP: return answer<uint64_t>(value, timestamp());
      case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: return answer<uint64_t>(value, kTimestampHertz);
      // Nothing migrates, so HIP's managed memory is the host's, page-locked.
      case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED: return answer<bool>(value, false);
      case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
        return answer<bool>(value, call.memory.is_unified());
      default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
  });
}

// There are no extensions, such as images or the loader's queries.

hsa_status_t hsa_system_extension_supported(uint16_t, uint16_t, uint16_t, bool* is_supported) {
  return Call::run(__func__, [&](const Call& call) {
    return is_supported != nullptr ? answer<bool>(is_supported, false) : call.reject_null();
  });
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t, uint16_t major,
                                           uint16_t minor, bool* is_supported) {
  return hsa_system_extension_supported(extension, major, minor, is_supported);
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t, uint16_t, size_t, void*) {
  return Call::run(__func__, [](const Call&) { return HSA_STATUS_ERROR; });
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback,
                                                   void* data) {
  return Call::run(__func__, [&](const Call& call) {
    if (callback == nullptr)
      return call.reject_null();
    call.runtime.add_event_handler({callback, data});
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void*), void* data) {
  return Call::run(__func__, [&](const Call& call) {
    if (callback == nullptr)
      return call.reject_null();
    for (const Agent& agent : call.runtime.topology.agents())
      if (const hsa_status_t status = callback(agent.handle, data); status != HSA_STATUS_SUCCESS)
        return status;
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_agent_get_info(hsa_agent_t handle, hsa_agent_info_t attribute, void* value) {
  return Call::run(__func__, [&](const Call& call) {
    const Agent* agent = call.find(handle);
    if (agent == nullptr)
      return HSA_STATUS_ERROR_INVALID_AGENT;
    if (value == nullptr)
      return call.reject_null();
    if (const std::optional<uint32_t> number = numeric_attribute(*agent, attribute))
      return answer<uint32_t>(value, *number);

    const bool is_gpu = agent->is_gpu();
    switch (attribute) {
      case HSA_AGENT_INFO_NAME:
        return answer_text(value, is_gpu ? agent->target.processor : "host", kNameBytes);
      case HSA_AGENT_INFO_VENDOR_NAME:
        return answer_text(value, is_gpu ? "AMD" : "CPU", kNameBytes);
      case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
        return answer_text(value, is_gpu ? "Tenure software GPU" : "host", kNameBytes);
      case HSA_AMD_AGENT_INFO_UUID: {
        const std::string uuid = is_gpu ? fmt::format("GPU-{:016x}", agent->device + 1) : "CPU-XX";
        return answer_text(value, uuid, uuid.size() + 1);
      }
      case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES:
        return answer<uint64_t>(
            value, agent->target.is_apu ? 1 << HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU : 0);
      case HSA_AGENT_INFO_WORKGROUP_MAX_DIM: {
        const uint16_t most = is_gpu ? gfx9::kMostGroupSize : 0;
        return answer<std::array<uint16_t, 3>>(value, {most, most, most});
      }
      case HSA_AGENT_INFO_GRID_MAX_DIM: {
        const uint32_t most = is_gpu ? UINT32_MAX : 0;
        return answer<hsa_dim3_t>(value, {most, most, most});
      }
      case HSA_AGENT_INFO_CACHE_SIZE: return answer<std::array<uint32_t, 4>>(value, {});
      case HSA_AGENT_INFO_FAST_F16_OPERATION: return answer<bool>(value, is_gpu);
      case HSA_AGENT_INFO_EXTENSIONS: return answer<std::array<uint8_t, 128>>(value, {});
      case HSA_AGENT_INFO_VERSION_MAJOR:
      case HSA_AGENT_INFO_VERSION_MINOR: return answer<uint16_t>(value, 1);
      // There is no cache between the host and the GPU's memory, and so no register to flush it.
      case HSA_AMD_AGENT_INFO_HDP_FLUSH: return answer<std::array<uint32_t*, 2>>(value, {});
      case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
      case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES: return answer<bool>(value, false);
      case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY:
        return answer<uint64_t>(value, is_gpu ? gfx9::kRealTimeClockHertz : kTimestampHertz);
      case HSA_AMD_AGENT_INFO_NEAREST_CPU:
        return answer<hsa_agent_t>(value, call.runtime.topology.agent_of(Agent::kCpu).handle);
      default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
  });
}

// A GPU has one instruction set, whose handle follows its own.

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t handle, hsa_status_t (*callback)(hsa_isa_t, void*),
                                    void* data) {
  return Call::run(__func__, [&](const Call& call) {
    const Agent* agent = call.find(handle);
    if (agent == nullptr)
      return HSA_STATUS_ERROR_INVALID_AGENT;
    if (callback == nullptr)
      return call.reject_null();
    return agent->is_gpu() ? callback({handle.handle + 1}, data) : HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void* value) {
  return Call::run(__func__, [&](const Call& call) {
    const Agent* agent = call.runtime.topology.find(hsa_agent_t{isa.handle - 1});
    if (agent == nullptr || !agent->is_gpu())
      return call.reject(HSA_STATUS_ERROR_INVALID_ISA, "unknown instruction set {:#x}", isa.handle);
    if (value == nullptr)
      return call.reject_null();
    // Whatever its documentation says, the vendor's runtime counts the terminator.
    const std::string name = agent->target.isa_name();
    switch (attribute) {
      case HSA_ISA_INFO_NAME_LENGTH: return answer<uint32_t>(value, name.size() + 1);
      case HSA_ISA_INFO_NAME: return answer_text(value, name, name.size() + 1);
      default: return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
  });
}
