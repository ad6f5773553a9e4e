#pragma once

// What one memory instruction of one warp asks of the hardware.

#include <array>
#include <compare>
#include <optional>

#include "check/events/observer.h"

namespace tenure::check {

inline constexpr uint32_t kSectorBytes = 32;
inline constexpr uint32_t kBanks = 32;
inline constexpr uint32_t kBankBytes = 4;
inline constexpr uint32_t kMostLanes = 64;

/// std::popcount is a call unless the build is for hosts that have an instruction for it.
constexpr unsigned count_bits(uint64_t bits) {
  bits -= bits >> 1 & 0x5555'5555'5555'5555;
  bits = (bits & 0x3333'3333'3333'3333) + (bits >> 2 & 0x3333'3333'3333'3333);
  return ((bits + (bits >> 4)) & 0x0F0F'0F0F'0F0F'0F0F) * 0x0101'0101'0101'0101 >> 56;
}

/// Where the lanes go, with all that does not bear on the cost left out.
struct Request {
  void take_shape_of(const WarpAccess& access);
  /// The lanes of `access` lie alike, though perhaps elsewhere.
  bool has_shape_of(const WarpAccess& access) const;
  /// From the start of the sector in which the first lane is.
  int64_t offset(unsigned lane) const { return start + distances[lane]; }
  /// The distance from one active lane to the next, if most of them agree and it is not zero.
  std::optional<int64_t> stride() const;

  auto operator<=>(const Request&) const = default;

  LaneSet lanes = 0;
  uint32_t bytes = 0;  ///< Of each lane.
  uint32_t start = 0;
  /// From the first active lane. That of an idle lane is zero.
  std::array<int64_t, kMostLanes> distances{};
};

/// A *step* is a sector of global memory, or a pass through the banks of shared memory.
struct Demand {
  uint32_t steps = 0;
  /// If the same bytes lay side by side.
  uint32_t ideal_steps = 0;
  /// Each counts once, however many lanes want it.
  uint32_t bytes = 0;
  /// The lanes that want only what an earlier lane does.
  uint32_t repeats = 0;
  /// Bit N is set if byte N of any sector is wanted.
  uint32_t used_bytes = 0;
};

Demand demand_on_sectors(const Request& request);
Demand demand_on_banks(const Request& request, Vendor vendor);

/// How many neighbouring lanes shared memory serves together. Only those can conflict.
unsigned lanes_in_a_pass(uint32_t bytes);

}  // namespace tenure::check
