#pragma once

// How the state spaces lie in the generic one. Global and constant addresses are generic as they
// are. The others have 32 bits, and a window below the first device address.

#include "sim/core/memory.h"
#include "sim/ptx/types.h"

namespace tenure::sim::ptx {

constexpr bool has_window(Space space) { return space >= Space::kShared; }

constexpr Address window_base(Space space) {
  return has_window(space) ? kHostAddressEnd + (Address{static_cast<uint8_t>(space)} << 32) : 0;
}

constexpr bool is_in_window(Address address, Space space) {
  return address >> 32 == window_base(space) >> 32;
}

/// Each shared variable starts a stretch of its own, longer than all shared memory, so that an
/// overrun of one is seen and does not land in the next. The first stretch stays empty.
inline constexpr uint32_t kSharedStride = 1 << 18;
inline constexpr uint32_t kDynamicSharedStretch = 1;
inline constexpr uint32_t kMostSharedStretches = (uint64_t{1} << 32) / kSharedStride;

/// What one thread can have, as on hardware.
inline constexpr uint32_t kMostLocalBytes = 512 << 10;

}  // namespace tenure::sim::ptx
