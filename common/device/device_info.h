#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "common/device/backend.h"
#include "common/device/device.h"
#include "common/device/pending_work.h"
#include "common/jit/jit.h"

namespace tenure {

/// Everything that a plugin holds. Member order is teardown order.
/// Thread-safe, except for its destruction, which Plugin times.
class DeviceInfo {
 public:
  /// `last_look` is called at teardown for each opened device, once it is quiet.
  DeviceInfo(std::string_view plugin_name, std::unique_ptr<backend::Driver> driver,
             std::function<void(Device&)> last_look);
  /// Brings every device to rest before any member goes.
  ~DeviceInfo();

  const backend::Driver& driver() const { return *driver_; }
  int device_count() const { return static_cast<int>(devices_.size()); }
  Status check_ordinal(int ordinal) const;

  /// Opens the device at its first use.
  Result<Device*> device(int ordinal) {
    if (Device* opened = device_if_open(ordinal)) [[likely]]
      return opened;
    return open(ordinal);
  }
  Device* device_if_open(int ordinal) const {
    return static_cast<size_t>(ordinal) < devices_.size()
               ? devices_[ordinal].opened.load(std::memory_order_acquire)
               : nullptr;
  }
  std::vector<Device*> open_devices() const;

  PendingWork& pending_work() { return pending_; }
  /// Describes those that may still be running, each once.
  std::vector<std::string> unfinished_kernels();

  /// The image in `bytes`, compiled for `device` if it is bitcode.
  Result<Image> loadable_image(Bytes bytes, const Device& device) {
    return jit_.loadable_image(bytes, device.properties().architecture);
  }

  /// Holds what a forked child of a synchronous device needs to find consistent.
  void lock();
  void unlock();

 private:
  struct alignas(kCacheLine) Slot {
    std::mutex opening;
    std::unique_ptr<Device> device;
    std::atomic<Device*> opened = nullptr;
  };

  Result<Device*> open(int ordinal);

  const std::string_view plugin_name_;
  const std::unique_ptr<backend::Driver> driver_;
  Jit jit_;
  PendingWork pending_;
  std::vector<Slot> devices_;
  const std::function<void(Device&)> last_look_;
};

}  // namespace tenure
