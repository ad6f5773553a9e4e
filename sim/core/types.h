#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "check/events/types.h"
#include "common/base/mistake.h"

namespace tenure::sim {

using Bytes = std::span<const std::byte>;

using check::Address;
using check::Dim3;
using check::kHostAddressEnd;

/// Devices are numbered from zero within one driver. A set of them has one bit each.
using DeviceSet = uint64_t;
inline constexpr int kMaxDevices = 64;
inline constexpr DeviceSet kAllDevices = ~DeviceSet{0};
constexpr DeviceSet only_device(int device) { return DeviceSet{1} << device; }

using tenure::Access;

/// `alignment` is a power of two.
constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

}  // namespace tenure::sim
