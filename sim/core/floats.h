#pragma once

// IEEE arithmetic in a chosen rounding mode, and the 16-bit formats.

#include <cmath>
#include <cstdint>
#include <limits>

namespace tenure::sim {

/// In the order of AMD's MODE register.
enum class Rounding : uint8_t { kNearestEven, kUp, kDown, kTowardZero };

/// Sets this thread's rounding mode, and goes back to nearest.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding);
  ~RoundingScope();
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;
};

/// `operation(operands...)`, one IEEE operation or conversion, rounded as asked.
template <class Operation, class... Operands>
auto rounded(Rounding rounding, Operation operation, Operands... operands) {
  if (rounding == Rounding::kNearestEven) [[likely]]
    return operation(operands...);
  // Without the barriers, the compiler may move arithmetic across the change of mode.
  const auto pin = [](auto& value) { asm volatile("" : "+m"(value) : : "memory"); };
  const RoundingScope scope(rounding);
  (pin(operands), ...);
  auto result = operation(operands...);
  pin(result);
  return result;
}

/// Gives this thread IEEE's defaults. A thread inherits its creator's modes, and a program built
/// with -ffast-math flushes subnormals.
void reset_float_environment();

template <class F>
F round_to_integral(F value, Rounding rounding) {
  switch (rounding) {
    case Rounding::kUp: return std::ceil(value);
    case Rounding::kDown: return std::floor(value);
    case Rounding::kTowardZero: return std::trunc(value);
    default: return std::nearbyint(value);
  }
}

/// Truncates and clamps to the range of I. NaN gives zero.
template <class I, class F>
I saturate_to_integer(F value) {
  using Limits = std::numeric_limits<I>;
  if (std::isnan(value))
    return 0;
  if (value <= static_cast<F>(Limits::min()))
    return Limits::min();
  return value >= static_cast<F>(Limits::max()) ? Limits::max() : static_cast<I>(value);
}

template <class F>
F flush_subnormal(F value) {
  return std::fabs(value) < std::numeric_limits<F>::min() ? std::copysign(F{0}, value) : value;
}

/// Clamps to [0, 1]. NaN gives zero.
template <class F>
F clamp_to_unit(F value) {
  return value > 0 ? (value < 1 ? value : F{1}) : F{0};
}

/// Widening is exact, and narrowing rounds once. A NaN stays one.
float half_to_float(uint16_t bits);
uint16_t to_half(double value, Rounding rounding = Rounding::kNearestEven);
float bfloat_to_float(uint16_t bits);
uint16_t to_bfloat(double value, Rounding rounding = Rounding::kNearestEven);

}  // namespace tenure::sim
