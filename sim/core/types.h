#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "common/base/mistake.h"

namespace tenure::sim {

using Bytes = std::span<const std::byte>;

/// An address as kernels see it.
using Address = uint64_t;

/// Devices are numbered from zero within one driver. A set of them has one bit each.
using DeviceSet = uint64_t;
inline constexpr int kMaxDevices = 64;
inline constexpr DeviceSet kAllDevices = ~DeviceSet{0};
constexpr DeviceSet only_device(int device) { return DeviceSet{1} << device; }

using tenure::Access;

struct Dim3 {
  uint32_t x = 0, y = 0, z = 0;

  uint64_t volume() const { return uint64_t{x} * y * z; }
  /// The coordinates of the element `index` of this extent, with x running fastest.
  Dim3 at(uint64_t index) const {
    return {static_cast<uint32_t>(index % x), static_cast<uint32_t>(index / x % y),
            static_cast<uint32_t>(index / x / y)};
  }
};

/// `alignment` is a power of two.
constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

}  // namespace tenure::sim
