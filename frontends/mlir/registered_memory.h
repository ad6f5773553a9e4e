#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "common/device/device.h"

namespace tenure::mlir {

/// The host memory that the program has registered. Generated code gives kernels its host
/// addresses, but an AMD GPU may reach it at others. Thread-safe.
class RegisteredMemory {
 public:
  Status add(Device& device, std::span<std::byte> memory);
  /// Waits for the queued work that may use it.
  Status remove(const std::byte* start);

  bool needs_translation() const { return needs_translation_; }
  /// Unset for an address outside registered memory.
  std::optional<DeviceAddress> translate(DeviceAddress on_host);

 private:
  struct Range {
    size_t size;
    DeviceAddress on_device;
    Device* device;
  };

  std::mutex mutex_;
  /// Ranges may repeat, or lie inside one another.
  std::multimap<DeviceAddress, Range> by_start_;
  std::atomic<bool> needs_translation_ = false;
};

}  // namespace tenure::mlir
