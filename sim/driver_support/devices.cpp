#include "sim/driver_support/devices.h"

#include <algorithm>
#include <cstdlib>

#include "common/base/text.h"
#include "common/os/environment.h"

namespace tenure::sim {

std::vector<size_t> visible_devices(const char* variable, size_t count) {
  std::vector<size_t> devices;
  const char* const list = std::getenv(variable);
  if (list == nullptr) {
    while (devices.size() < count)
      devices.push_back(devices.size());
    return devices;
  }
  for (const std::string_view word : split(list, ",")) {
    const auto device = static_cast<size_t>(parse_integer(word).value_or(-1));
    if (device >= count || std::ranges::count(devices, device) != 0)
      break;
    devices.push_back(device);
  }
  return devices;
}

int compute_units_or(int of_the_hardware) {
  return static_cast<int>(
      env::integer("TENURE_SIM_COMPUTE_UNITS", 1, 1024).value_or(of_the_hardware));
}

}  // namespace tenure::sim
