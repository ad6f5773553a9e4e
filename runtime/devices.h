#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <span>

#include "runtime/table/data_environment.h"

namespace tenure::runtime {

inline constexpr Target kTargets[] = {Target::kHost, Target::kNvidia, Target::kAmd};

/// "host", "cuda" or "amdgpu".
std::string_view plugin_name(Target target);

/// The devices of the process by OpenMP number. They are only ever added, and never destroyed:
/// programs offload from their last destructor, and each plugin reclaims what is left when it
/// closes. Thread-safe.
class Devices {
 public:
  using List = std::span<DataEnvironment* const>;

  int count() const { return count_.load(std::memory_order_acquire); }
  List all() const { return List(devices_).first(count()); }

  /// Null for the host, and for a number that names nothing.
  DataEnvironment* find(int64_t number) const {
    return number >= 0 && number < count() ? devices_[number] : nullptr;
  }

  /// Loads and starts the plugin, or finds it started. It may have no devices.
  Result<OpenPlugin> open(Target target) const;
  /// During a visit: gives the plugin's devices the next numbers, unless they have numbers.
  Result<List> adopt(OpenPlugin plugin, const DeviceInfo& info);

 private:
  static constexpr size_t kMostDevices = 1024;

  /// Empty until they are adopted.
  List of(Target target) const;

  std::atomic<int> count_ = 0;
  std::array<DataEnvironment*, kMostDevices> devices_{};
  std::mutex mutex_;
};

inline constinit Devices devices;

}  // namespace tenure::runtime
