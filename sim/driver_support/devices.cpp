#include "sim/driver_support/devices.h"

#include <fmt/core.h>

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

int claimed_version(const char* variable, int oldest, int by_default) {
  const std::string text = env::text(variable).value_or("");
  const std::vector<std::string_view> parts = split(trim(text), ".");
  if (parts.empty())
    return by_default;
  const int64_t major = parse_integer(parts[0]).value_or(0);
  const int64_t minor = parts.size() == 1 ? 0 : parse_integer(parts[1]).value_or(-1);
  if (parts.size() <= 2 && major > 0 && major < 100 && minor >= 0 && minor < 10 &&
      major * 1000 + minor * 10 >= oldest)
    return static_cast<int>(major * 1000 + minor * 10);
  const auto spell = [](int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
  };
  env::reject(variable,
              fmt::format("a version from {} on, such as {}", spell(oldest), spell(by_default)));
  return by_default;
}

int compute_units_or(int of_the_hardware) {
  return static_cast<int>(
      env::integer("TENURE_SIM_COMPUTE_UNITS", 1, 1024).value_or(of_the_hardware));
}

}  // namespace tenure::sim
