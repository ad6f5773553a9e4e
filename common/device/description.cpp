#include "common/device/description.h"

#include "common/base/text.h"

namespace tenure {

std::string describe(const DeviceProperties& device, std::string_view indent) {
  std::string text;
  const auto add = [&](std::string_view label, const auto& value) {
    text += fmt::format("{}{:<26} {}\n", indent, label, value);
  };
  add("Name", device.name);
  add("Architecture", device.architecture);
  add("Memory", format_size(device.memory_bytes));
  add("Compute units", device.compute_units);
  if (device.max_threads_per_block > 1) {
    add("Warp size", device.warp_size);
    add("Threads per block", device.max_threads_per_block);
    add("Shared memory per block", format_size(device.shared_bytes_per_block));
  }
  add("Unified shared memory",
      device.why_no_host_access ? "no: " + *device.why_no_host_access : "yes");
  for (const auto& [label, value] : device.details)
    add(label, value);
  return text;
}

}  // namespace tenure
