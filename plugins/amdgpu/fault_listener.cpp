#include "plugins/amdgpu/fault_listener.h"

#include <algorithm>
#include <mutex>
#include <string_view>

#include "common/base/text.h"

namespace tenure::amdgpu {
namespace {

// A handler cannot be unregistered, and HIP may keep the runtime going after we have left. So the
// handler finds the listener here, and not through its argument.
constinit std::mutex listener_mutex;
constinit FaultListener* listener = nullptr;

std::string describe(const hsa_amd_gpu_memory_fault_info_t& fault) {
  static constexpr std::pair<uint32_t, std::string_view> kReasons[] = {
      {HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT, "no memory is mapped there"},
      {HSA_AMD_MEMORY_FAULT_READ_ONLY, "a write to read-only memory"},
      {HSA_AMD_MEMORY_FAULT_NX, "the memory is not executable"},
      {HSA_AMD_MEMORY_FAULT_HOST_ONLY, "only the host may use that memory"},
      {HSA_AMD_MEMORY_FAULT_DRAMECC, "a DRAM ECC failure"},
      {HSA_AMD_MEMORY_FAULT_SRAMECC, "an SRAM ECC failure"},
      {HSA_AMD_MEMORY_FAULT_HANG, "the GPU hung and was reset"},
      {HSA_AMD_MEMORY_FAULT_IMPRECISE, "the address may not be exact"},
  };
  std::vector<std::string> reasons;
  for (const auto& [bit, reason] : kReasons) {
    if ((fault.fault_reason_mask & bit) != 0)
      reasons.emplace_back(reason);
  }
  return fmt::format("GPU memory fault at address {:#x}: {}", fault.virtual_address,
                     reasons.empty() ? "no reason given" : join(reasons, "; "));
}

}  // namespace

FaultListener::~FaultListener() {
  const std::lock_guard lock(listener_mutex);
  if (listener == this)
    listener = nullptr;
}

Status FaultListener::watch(hsa_agent_t gpu) {
  const std::lock_guard lock(listener_mutex);
  if (listener != this) {
    TENURE_TRY(TENURE_HSA(hsa_, hsa_amd_register_system_event_handler, on_system_event, nullptr));
    listener = this;
  }
  watched_gpus_.push_back(gpu.handle);
  return {};
}

hsa_status_t FaultListener::on_system_event(const hsa_amd_event_t* event, void*) {
  const hsa_agent_t gpu = event->memory_fault.agent;
  const std::lock_guard lock(listener_mutex);
  if (listener == nullptr || event->event_type > HSA_AMD_GPU_HW_EXCEPTION_EVENT ||
      std::ranges::count(listener->watched_gpus_, gpu.handle) == 0)
    return HSA_STATUS_ERROR;

  const bool may_be_ours = listener->signals_.may_have_work_on(gpu);
  // Even if it is not, and another handler claims it, the GPU runs no more of this process's work.
  listener->alarm_.raise(
      event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT
          ? describe(event->memory_fault)
          : "GPU hardware exception: the GPU hung or its memory failed, and it was reset");
  return may_be_ours ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

}  // namespace tenure::amdgpu
