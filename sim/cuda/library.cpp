#include "sim/cuda/library.h"

#include <algorithm>

#include "common/base/immortal.h"
#include "common/base/text.h"
#include "common/process/environment.h"

namespace tenure::sim::cuda {
namespace {

/// One for each device, or fewer: the last stands for the rest.
std::vector<int> listed_architectures() {
  constexpr const char* kName = "TENURE_SIM_NVIDIA_ARCH";
  constexpr int kDefault = 80;
  const std::string list = to_lower(env::text(kName).value_or(""));
  std::vector<int> architectures;
  for (std::string_view word : split(list, ", ")) {
    word.remove_prefix(word.starts_with("sm_") ? 3 : 0);
    const int64_t number = parse_integer(word).value_or(0);
    if (number < 30 || number > 255 || architectures.size() == kMaxDevices) {
      env::reject(kName, "a list of architectures such as sm_80,sm_90");
      return {kDefault};
    }
    architectures.push_back(static_cast<int>(number));
  }
  return architectures.empty() ? std::vector{kDefault} : architectures;
}

/// As in the real driver, the list ends at the first entry that is not a device's number.
std::vector<size_t> visible_devices(size_t count) {
  std::vector<size_t> devices;
  const char* const list = std::getenv("CUDA_VISIBLE_DEVICES");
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

}  // namespace

Library::Library() {
  const std::vector<int> architectures = listed_architectures();
  const size_t count =
      env::text("TENURE_SIM_DEVICES") ? driver.settings().devices : architectures.size();
  for (const size_t device : visible_devices(count))
    contexts.emplace_back(driver, contexts.size(),
                          architectures[std::min(device, architectures.size() - 1)]);
}

Library& Library::instance() {
  static Immortal<Library> library;
  return *library;
}

void Library::destroy(Context& context) {
  context.synchronize();
  const auto is_its = [&](const auto& object) { return &object.context == &context; };
  streams.abandon_if(is_its);
  events.abandon_if(is_its);
  functions.abandon_if(is_its);
  modules.abandon_if(is_its);
  driver.memory().abandon(context.device);
  for (const Context& other : contexts) {
    driver.memory().set_peer_access(context.device, other.device, false);
    driver.memory().set_peer_access(other.device, context.device, false);
  }
  context.reset();
}

}  // namespace tenure::sim::cuda
