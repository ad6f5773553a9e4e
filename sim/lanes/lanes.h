#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace tenure::sim {

/// One value for each lane of a warp.
template <class T, size_t kLanes>
struct alignas(64) LaneArray : std::array<T, kLanes> {};

template <size_t kLanes>
inline constexpr uint64_t kEveryLane = ~uint64_t{0} >> (64 - kLanes);

template <class Visit>
[[gnu::always_inline]] inline void for_each_lane(uint64_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1)
    visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

}  // namespace tenure::sim
