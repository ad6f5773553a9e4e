#include "plugins/amdgpu/alarm.h"

#include <sched.h>

#include <algorithm>
#include <mutex>
#include <string_view>

#include "common/base/text.h"

namespace tenure::amdgpu {
namespace {

// A handler cannot be unregistered, and HIP may keep the runtime going after we have left. So the
// handler finds the alarm here, and not through its argument.
constinit std::mutex listener_mutex;
constinit Alarm* listener = nullptr;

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

Alarm::~Alarm() {
  const std::lock_guard lock(listener_mutex);
  if (listener == this)
    listener = nullptr;
}

Status Alarm::watch(hsa_agent_t gpu) {
  const std::lock_guard lock(listener_mutex);
  if (listener != this) {
    const hsa_status_t status =
        hsa_.hsa_amd_register_system_event_handler(on_system_event, nullptr);
    TENURE_TRY(hsa_.check(status, "hsa_amd_register_system_event_handler"));
    listener = this;
  }
  watched_gpus_.push_back(gpu.handle);
  return {};
}

void Alarm::raise(std::string message) {
  if (is_claimed_.exchange(true)) {
    // Callers count on check() failing once this returns.
    while (!is_raised())
      sched_yield();
    return;
  }
  message_ = std::move(message);
  is_raised_.store(true, std::memory_order_release);
}

void Alarm::on_queue_error(hsa_status_t status, hsa_queue_t*, void* alarm) {
  auto& self = *static_cast<Alarm*>(alarm);
  const char* what = status == HSA_STATUS_ERROR_EXCEPTION
                         ? "a kernel trapped, as it does on abort() or a failed assert"
                         : "a hardware queue stopped";
  self.raise(fmt::format("{}: {}", what, self.hsa_.describe(status)));
}

// Any answer but success leaves the event to other handlers, or else to the runtime's abort.
hsa_status_t Alarm::on_system_event(const hsa_amd_event_t* event, void*) {
  const std::lock_guard lock(listener_mutex);
  if (listener == nullptr || event->event_type > HSA_AMD_GPU_HW_EXCEPTION_EVENT)
    return HSA_STATUS_ERROR;
  const std::vector<uint64_t>& gpus = listener->watched_gpus_;
  if (std::find(gpus.begin(), gpus.end(), event->memory_fault.agent.handle) == gpus.end())
    return HSA_STATUS_ERROR;

  listener->raise(
      event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT
          ? describe(event->memory_fault)
          : "GPU hardware exception: the GPU hung or its memory failed, and it was reset");
  return HSA_STATUS_SUCCESS;
}

}  // namespace tenure::amdgpu
