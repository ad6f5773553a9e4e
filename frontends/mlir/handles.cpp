#include "frontends/mlir/handles.h"

namespace tenure::mlir {

void Handles::add(const void* handle, Device& device) {
  const std::lock_guard guard(mutex_);
  devices_.emplace(handle, &device);
}

Result<Device*> Handles::device_of(const void* handle) {
  const std::lock_guard guard(mutex_);
  if (const auto found = devices_.find(handle); found != devices_.end())
    return found->second;
  return fail_as_unknown(handle);
}

Result<Device*> Handles::remove(const void* handle) {
  const std::lock_guard guard(mutex_);
  if (const auto removed = devices_.extract(handle))
    return removed.mapped();
  return fail_as_unknown(handle);
}

Failure Handles::fail_as_unknown(const void* handle) const {
  return fail("{} is not a live {}", DeviceAddress(handle), kind_);
}

}  // namespace tenure::mlir
