#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "common/base/host_range.h"

namespace tenure::runtime {

enum class DeviceAddress : uintptr_t { kNull };

inline DeviceAddress device_address(const void* pointer) {
  return DeviceAddress{reinterpret_cast<uintptr_t>(pointer)};
}
using tenure::as_pointer;
inline void* as_pointer(DeviceAddress address) {
  return reinterpret_cast<void*>(static_cast<uintptr_t>(address));
}

/// Wraps around, so that the difference of two host addresses may be negative.
inline DeviceAddress operator+(DeviceAddress address, uintptr_t offset) {
  return DeviceAddress{static_cast<uintptr_t>(address) + offset};
}

}  // namespace tenure::runtime
