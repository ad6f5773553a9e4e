#pragma once

// What a software GPU tells an observer that watches for NaNs and infinities.

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

namespace tenure::check {

enum class FloatRole : uint8_t {
  kNone,
  kArithmetic,
  /// Arithmetic that begins a longer sequence, whose end may throw its result away.
  kEstimate,
  /// A division has two starts and an end. What comes between may be a NaN whatever the quotient.
  kDivisionStart,
  kDivisionEnd,
  /// It has no floating result, as a comparison has not.
  kUse,
  /// It picks one of two words, which need not be floats.
  kSelection,
};

/// By lane. Single precision is widened, and half precision is not told of.
using FloatLanes = std::array<double, 64>;

struct FloatValues {
  FloatRole role = FloatRole::kNone;
  uint32_t operand_count = 0;
  std::array<FloatLanes, 3> operands;
  /// A bit for each operand that each lane has a register for, and so is no constant.
  uint32_t varying = 0;
  FloatLanes result;
};

/// For a word of no known type: the NaN or infinity that it usually stands for, as a float or as
/// the high half of a double, or else zero.
constexpr double non_finite_in(uint32_t word) {
  constexpr uint32_t kSign = 0x8000'0000;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const uint32_t size = word & ~kSign;
  if (size == 0x7F80'0000 || size == 0x7FF0'0000)
    return (word & kSign) != 0 ? -kInfinity : kInfinity;
  const bool is_nan = size == 0x7FC0'0000 || size == 0x7FF8'0000 || word == 0x7FFF'FFFF;
  return is_nan ? std::numeric_limits<double>::quiet_NaN() : 0;
}

}  // namespace tenure::check
