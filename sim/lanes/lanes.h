#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>

namespace tenure::sim {

/// One value for each lane of a warp.
template <class T, size_t kLanes>
struct alignas(64) LaneArray : std::array<T, kLanes> {};

template <size_t kLanes>
inline constexpr uint64_t kEveryLane = ~uint64_t{0} >> (64 - kLanes);

template <class T, size_t kLanes>
inline constexpr LaneArray<T, kLanes> kLaneNumbers = [] {
  LaneArray<T, kLanes> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}();

/// Element `index` of values that lie side by side, at any alignment.
template <class T>
T element(const void* values, size_t index) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(values) + index * sizeof value, sizeof value);
  return value;
}

template <class Visit>
[[gnu::always_inline]] inline void for_each_lane(uint64_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1)
    visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

}  // namespace tenure::sim

// Lane loops carry GCC's hints, and join conditions with & and | so that they do not branch.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#endif
