#include "sim/hsa/call.h"

namespace tenure::sim::hsa {

Call::Call(const char* function, Kind kind) : name(function) {
  switch (runtime.driver.admit(function)) {
    case Admission::kProceed: break;
    case Admission::kFail:
      if (kind != Kind::kNoStatus)
        refusal_ = HSA_STATUS_ERROR;
      break;
    case Admission::kShutDown:
    case Admission::kForked: refusal_ = HSA_STATUS_ERROR_NOT_INITIALIZED; break;
  }
  if (!is_refused() && kind != Kind::kBeforeInit && !runtime.is_open())
    refusal_ =
        reject(HSA_STATUS_ERROR_NOT_INITIALIZED, "called before hsa_init or after hsa_shut_down");
}

const Agent* Call::find(hsa_agent_t agent) const {
  const Agent* found = runtime.topology.find(agent);
  if (found == nullptr)
    runtime.violation("{}: unknown agent {:#x}", name, agent.handle);
  return found;
}

const Pool* Call::find(hsa_amd_memory_pool_t pool) const {
  const Pool* found = runtime.topology.find(pool);
  if (found == nullptr)
    runtime.violation("{}: unknown memory pool {:#x}", name, pool.handle);
  return found;
}

SignalPtr Call::find(hsa_signal_t signal) const {
  return is_refused() ? nullptr : runtime.signals.find(signal.handle, name);
}

std::shared_ptr<Queue> Call::find(const hsa_queue_t* queue) const {
  return is_refused() ? nullptr : runtime.queues.find(address_of(queue), name);
}

std::shared_ptr<Executable> Call::find(hsa_executable_t executable) const {
  return runtime.executables.find(executable.handle, name);
}

std::optional<DeviceSet> Call::find_gpus(std::span<const hsa_agent_t> agents) const {
  DeviceSet gpus = 0;
  for (const hsa_agent_t handle : agents) {
    const Agent* agent = find(handle);
    if (agent == nullptr)
      return std::nullopt;
    if (agent->is_gpu())
      gpus |= only_device(agent->device);
  }
  return gpus;
}

hsa_status_t answer_text(void* to, std::string_view text, size_t bytes) {
  std::memset(to, 0, bytes);
  text.copy(static_cast<char*>(to), bytes);
  return HSA_STATUS_SUCCESS;
}

}  // namespace tenure::sim::hsa
