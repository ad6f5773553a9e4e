#include "plugins/amdgpu/alarm.h"

#include <sched.h>

namespace tenure::amdgpu {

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

}  // namespace tenure::amdgpu
