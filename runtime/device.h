#pragma once

#include <atomic>
#include <optional>

#include "runtime/addresses.h"
#include "runtime/plugin.h"
#include "runtime/requirements.h"

namespace tenure::runtime {

/// One OpenMP device: a plugin, and an index within it. Thread-safe.
class Device {
 public:
  Device(const Plugin& plugin, int index, int number)
      : plugin_(plugin), index_(index), number_(number) {}

  const Plugin& plugin() const { return plugin_; }
  int index() const { return index_; }
  int number() const { return number_; }

  /// Comes before any other use, and again after a later library has added requirements.
  Status start() {
    if (started_with_.load(std::memory_order_acquire) == requirements.flags()) [[likely]]
      return {};
    return start_now();
  }

  /// Whether kernels work on host memory itself, unless a map says `close`.
  bool uses_host_memory() const { return uses_host_memory_.load(std::memory_order_relaxed); }

  /// `kind` is a TGT_ALLOC_*.
  Result<DeviceAddress> allocate(size_t bytes, HostAddress counterpart = 0,
                                 int32_t kind = TGT_ALLOC_DEFAULT) const {
    void* address = plugin_.data_alloc(index_, bytes, as_pointer(counterpart), kind);
    if (address == nullptr) [[unlikely]]
      return plugin_.last_failure();
    return device_address(address);
  }

  Status free(DeviceAddress address) const {
    return plugin_.check(plugin_.data_delete(index_, as_pointer(address)));
  }

 private:
  Status start_now();

  const Plugin plugin_;
  const int index_;
  const int number_;
  /// The requirements that the plugin has accepted.
  std::atomic<int64_t> started_with_ = -1;
  std::atomic<bool> uses_host_memory_ = false;
};

}  // namespace tenure::runtime
