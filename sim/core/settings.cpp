#include "sim/core/settings.h"

#include <algorithm>
#include <thread>

#include "common/os/environment.h"
#include "sim/core/types.h"

namespace tenure::sim {

Settings Settings::from_environment() {
  constexpr uint64_t kMostMemory = uint64_t{1} << 40;
  Settings s;
  s.devices = env::integer("TENURE_SIM_DEVICES", 0, kMaxDevices).value_or(s.devices);
  s.memory_bytes = env::size("TENURE_SIM_MEMORY", kMostMemory).value_or(s.memory_bytes);
  s.unified_memory = env::flag("TENURE_SIM_UNIFIED_MEMORY").value_or(s.unified_memory);
  s.threads = env::integer("TENURE_SIM_THREADS", 1, 1024)
                  .value_or(std::max(1U, std::thread::hardware_concurrency()));
  s.failing_call = env::integer("TENURE_SIM_FAIL_CALL", 0, INT64_MAX).value_or(0);
  s.delay_seed = env::integer("TENURE_SIM_DELAY_SEED", 0, INT64_MAX);
  s.shutdown = static_cast<Shutdown>(
      env::choice("TENURE_SIM_SHUTDOWN", {"never", "atexit", "finaliser"}).value_or(0));
  s.mistake_status = env::integer("TENURE_SIM_MISTAKE_STATUS", 0, 255).value_or(s.mistake_status);
  s.report = OutputFile::from_environment("TENURE_SIM_REPORT");
  return s;
}

}  // namespace tenure::sim
