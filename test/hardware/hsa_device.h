#pragma once

// The first AMD GPU, for programs that call the HSA runtime themselves.

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

#include "dynamic_hsa/api/hsa_ext_amd.h"

#define HSA(call) require_success(call, #call)

inline void require_success(hsa_status_t status, const char* call) {
  if (status != HSA_STATUS_SUCCESS) {
    std::fprintf(stderr, "%s gave %#x\n", call, status);
    std::_Exit(1);
  }
}

class HsaDevice {
 public:
  /// The file is kernels.cl, built for the GPU.
  explicit HsaDevice(const char* path) {
    std::ifstream file(path);
    code_.assign(std::istreambuf_iterator<char>(file), {});
    hsa_code_object_reader_t reader{};
    HSA(hsa_init());
    HSA(hsa_iterate_agents(note_agent, this));
    HSA(hsa_code_object_reader_create_from_memory(code_.data(), code_.size(), &reader));
    HSA(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, nullptr,
                                  &executable_));
    HSA(hsa_executable_load_agent_code_object(executable_, gpu, reader, nullptr, nullptr));
    HSA(hsa_executable_freeze(executable_, nullptr));
  }

  char* allocate(size_t bytes) const {
    return take(pool_of(gpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED), bytes);
  }
  char* allocate_pinned(size_t bytes,
                        uint32_t flag = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED) const {
    char* const memory = take(pool_of(cpu, flag), bytes);
    HSA(hsa_amd_agents_allow_access(1, &gpu, nullptr, memory));
    return memory;
  }

  uint64_t kernel(const std::string& name) const {
    hsa_executable_symbol_t symbol{};
    uint64_t object = 0;
    HSA(hsa_executable_get_symbol_by_name(executable_, (name + ".kd").c_str(), &gpu, &symbol));
    HSA(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &object));
    return object;
  }

  static hsa_signal_t new_signal(hsa_signal_value_t value) {
    hsa_signal_t signal{};
    HSA(hsa_signal_create(value, 0, nullptr, &signal));
    return signal;
  }

  /// It spins, for some seconds at most.
  static bool completes(hsa_signal_t signal, double seconds = 20) {
    uint64_t hertz = 0;
    HSA(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &hertz));
    return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1,
                                     static_cast<uint64_t>(seconds * static_cast<double>(hertz)),
                                     HSA_WAIT_STATE_ACTIVE) == 0;
  }

  /// Runs one kernel at a time, on one work-item.
  class Queue {
   public:
    explicit Queue(const HsaDevice& device)
        : arguments_(device.allocate_pinned(4096, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)) {
      HSA(hsa_queue_create(device.gpu, 64, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, UINT32_MAX,
                           UINT32_MAX, &queue_));
    }

    void launch(uint64_t kernel, void* argument, hsa_signal_t done) {
      constexpr uint16_t kHeader =
          HSA_PACKET_TYPE_KERNEL_DISPATCH |
          HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
          HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
      *reinterpret_cast<void**>(arguments_) = argument;
      const uint64_t index = hsa_queue_add_write_index_relaxed(queue_, 1);
      auto& slot =
          static_cast<hsa_kernel_dispatch_packet_t*>(queue_->base_address)[index % queue_->size];
      slot = {HSA_PACKET_TYPE_INVALID, 1, 1, 1, 1, 0, 1, 1, 1, 0, 0, kernel, arguments_, 0, done};
      __atomic_store_n(&slot.header, kHeader, __ATOMIC_RELEASE);
      hsa_signal_store_screlease(queue_->doorbell_signal, static_cast<hsa_signal_value_t>(index));
    }

   private:
    char* arguments_;
    hsa_queue_t* queue_ = nullptr;
  };

  hsa_agent_t cpu{};
  hsa_agent_t gpu{};

 private:
  static hsa_status_t note_agent(hsa_agent_t agent, void* data) {
    auto& device = *static_cast<HsaDevice*>(data);
    hsa_device_type_t type{};
    HSA(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (hsa_agent_t& first = type == HSA_DEVICE_TYPE_GPU ? device.gpu : device.cpu;
        first.handle == 0)
      first = agent;
    return HSA_STATUS_SUCCESS;
  }

  static hsa_amd_memory_pool_t pool_of(hsa_agent_t agent, uint32_t flag) {
    struct Search {
      uint32_t flag;
      hsa_amd_memory_pool_t found;
    } search{flag, {}};
    const auto consider = [](hsa_amd_memory_pool_t pool, void* data) {
      auto& [wanted, found] = *static_cast<Search*>(data);
      uint32_t flags = 0;
      HSA(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
      if (found.handle == 0 && (flags & wanted) != 0)
        found = pool;
      return HSA_STATUS_SUCCESS;
    };
    HSA(hsa_amd_agent_iterate_memory_pools(agent, consider, &search));
    return search.found;
  }

  static char* take(hsa_amd_memory_pool_t pool, size_t bytes) {
    void* memory = nullptr;
    HSA(hsa_amd_memory_pool_allocate(pool, bytes, 0, &memory));
    return static_cast<char*>(memory);
  }

  std::string code_;
  hsa_executable_t executable_{};
};
