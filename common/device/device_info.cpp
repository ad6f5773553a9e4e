#include "common/device/device_info.h"

#include <algorithm>

#include "common/os/loaded_object.h"

namespace tenure {

DeviceInfo::DeviceInfo(std::string_view plugin_name, std::unique_ptr<backend::Driver> driver,
                       std::function<void(Device&)> last_look)
    : plugin_name_(plugin_name),
      driver_(std::move(driver)),
      devices_(driver_->devices().size()),
      last_look_(std::move(last_look)) {}

DeviceInfo::~DeviceInfo() {
  const std::vector<Device*> devices = open_devices();
  pending_.wait_for_users(0);
  for (Device* device : devices)
    device->finish_modules();
  pending_.wait_for_users(0);
  for (Device* device : devices)
    last_look_(*device);
}

Status DeviceInfo::check_ordinal(int ordinal) const {
  if (ordinal < 0 || ordinal >= device_count())
    return fail("there is no {} device {}: the plugin has {}", plugin_name_, ordinal,
                device_count());
  return {};
}

Result<Device*> DeviceInfo::open(int ordinal) {
  TENURE_TRY(check_ordinal(ordinal));
  Slot& slot = devices_[ordinal];
  // Drivers load libraries here. A thread that gets no lock races with its holder.
  const std::unique_lock guard = lock_unless_loading(slot.opening);
  Device* opened = slot.opened;
  if (opened != nullptr)
    return opened;
  const std::string label = fmt::format("{} device {}", plugin_name_, ordinal);
  auto device =
      TENURE_TRY(in_context(Device::open(*driver_, pending_, ordinal, label), "opening {}", label));
  if (slot.opened.compare_exchange_strong(opened, device.get()))
    slot.device = std::move(device);
  return slot.opened.load();
}

std::vector<Device*> DeviceInfo::open_devices() const {
  std::vector<Device*> devices;
  for (int ordinal = 0; ordinal < device_count(); ++ordinal)
    if (Device* device = device_if_open(ordinal))
      devices.push_back(device);
  return devices;
}

std::vector<std::string> DeviceInfo::unfinished_kernels() {
  // In the order in which a kernel passes through the two, so that none slips between.
  std::vector<std::string> kernels;
  for (const Device* device : open_devices())
    std::ranges::move(device->running_kernels(), std::back_inserter(kernels));
  std::ranges::move(pending_.unfinished_kernels(), std::back_inserter(kernels));
  std::ranges::sort(kernels);
  kernels.erase(std::unique(kernels.begin(), kernels.end()), kernels.end());
  return kernels;
}

void DeviceInfo::lock() {
  for (Slot& slot : devices_) {
    slot.opening.lock();
    if (slot.device)
      slot.device->lock();
  }
}

void DeviceInfo::unlock() {
  for (Slot& slot : devices_) {
    if (slot.device)
      slot.device->unlock();
    slot.opening.unlock();
  }
}

}  // namespace tenure
