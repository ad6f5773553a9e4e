#include "frontends/mlir/registered_memory.h"

namespace tenure::mlir {

Status RegisteredMemory::add(Device& device, std::span<std::byte> memory) {
  const DeviceAddress on_host(memory.data());
  const DeviceAddress on_device = TENURE_TRY(device.pin(memory));
  const std::lock_guard guard(mutex_);
  by_start_.emplace(on_host, Range{memory.size(), on_device, &device});
  if (on_device != on_host)
    needs_translation_ = true;
  return {};
}

Status RegisteredMemory::remove(const std::byte* start) {
  std::unique_lock guard(mutex_);
  const auto [first, last] = by_start_.equal_range(DeviceAddress(start));
  if (first == last)
    return fail("no registered memory starts at {}", DeviceAddress(start));
  Device& device = *by_start_.extract(std::prev(last)).mapped().device;
  guard.unlock();
  return device.unpin(start);
}

std::optional<DeviceAddress> RegisteredMemory::translate(DeviceAddress on_host) {
  const std::lock_guard guard(mutex_);
  for (auto below = by_start_.upper_bound(on_host); below != by_start_.begin();) {
    const auto& [start, range] = *--below;
    if (DeviceRange{start, range.size}.contains(on_host))
      return range.on_device + (on_host.value() - start.value());
  }
  return std::nullopt;
}

}  // namespace tenure::mlir
