#pragma once

#include <mutex>
#include <string_view>
#include <unordered_map>

#include "common/device/device.h"

namespace tenure::mlir {

/// The streams, or the events, that the program holds, each with the device that lent it. So a
/// stale or null handle is an error, not a crash. Thread-safe.
class Handles {
 public:
  /// `kind` is for errors.
  explicit Handles(std::string_view kind) : kind_(kind) {}

  void add(const void* handle, Device& device);
  Result<Device*> device_of(const void* handle);
  /// The same, and the handle is no longer held.
  Result<Device*> remove(const void* handle);

 private:
  Failure fail_as_unknown(const void* handle) const;

  const std::string_view kind_;
  std::mutex mutex_;
  std::unordered_map<const void*, Device*> devices_;
};

}  // namespace tenure::mlir
