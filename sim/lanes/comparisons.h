#pragma once

#include <cmath>
#include <utility>

#include "sim/lanes/lane_loops.h"

namespace tenure::sim {

/// A comparison is the set of outcomes for which it holds.
enum ComparisonOutcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

/// Those of `lanes` in which `read(left, lane)` and `read(right, lane)` have one of `outcomes`.
/// Swapping and negating leave two loops for integers, and five for floats.
template <class Host, size_t kLanes, class Column, class Read>
uint64_t compare_lanes(unsigned outcomes, uint64_t lanes, Column left, Column right, Read read) {
  using T = decltype(read(left, 0));
  constexpr unsigned kOrdered = kLess | kEqual | kGreater;
  const bool negates =
      std::is_integral_v<T> ? std::popcount(outcomes & kOrdered) > 1 : (outcomes & kUnordered) != 0;
  outcomes = (negates ? ~outcomes : outcomes) & kOrdered;
  if ((outcomes & (kLess | kGreater)) == kGreater) {
    std::swap(left, right);
    outcomes ^= kLess | kGreater;
  }
  const auto test = [&](auto relation) {
    return Host::template test<T, kLanes>(
        lanes, [&](size_t lane) -> bool { return relation(read(left, lane), read(right, lane)); });
  };
  uint64_t passed = 0;
  if (outcomes == kLess) {
    passed = test([](T a, T b) { return a < b; });
  } else if (outcomes == kEqual) {
    passed = test([](T a, T b) { return a == b; });
  } else if constexpr (!std::is_integral_v<T>) {
    if (outcomes == (kLess | kEqual))
      passed = test([](T a, T b) { return a <= b; });
    else if (outcomes == (kLess | kGreater))
      passed = test([](T a, T b) { return (a < b) | (b < a); });
    else if (outcomes == kOrdered)
      passed = test([](T a, T b) { return !std::isunordered(a, b); });
  }
  return negates ? lanes & ~passed : passed;
}

}  // namespace tenure::sim
