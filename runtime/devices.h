#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <span>

#include "runtime/data_environment.h"

namespace tenure::runtime {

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

  /// Gives the `count` devices of `plugin` the next numbers, unless they have numbers.
  Result<List> adopt(const Plugin& plugin, int count);

  /// Empty until they are adopted.
  List of(PluginKind kind);

 private:
  static constexpr size_t kMostDevices = 1024;

  std::atomic<int> count_ = 0;
  std::array<DataEnvironment*, kMostDevices> devices_{};
  std::mutex mutex_;
  std::array<List, std::size(kPluginKinds)> by_plugin_{};
};

inline constinit Devices devices;

}  // namespace tenure::runtime
