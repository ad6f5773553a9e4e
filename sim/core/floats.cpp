#include "sim/core/floats.h"

#include <algorithm>
#include <bit>
#include <cfenv>

namespace tenure::sim {
namespace {

constexpr uint16_t kSignBit = 0x8000;

/// Rounds to a 16-bit format with so many bits of fraction.
uint16_t narrow(double value, Rounding rounding, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const int infinity = (2 * bias + 1) << fraction_bits;
  const int sign = std::signbit(value) ? kSignBit : 0;
  if (std::isnan(value))
    return sign | infinity | 1 << (fraction_bits - 1);
  if (std::isinf(value))
    return sign | infinity;

  // Count in units of the last place. A carry out of the fraction lands in the exponent.
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  const double units = round_to_integral(std::ldexp(value, fraction_bits - exponent), rounding);
  const int bits = ((exponent + bias - 1) << fraction_bits) + static_cast<int>(std::fabs(units));
  const bool overflows_to_infinity = rounding == Rounding::kNearestEven ||
                                     rounding == (sign != 0 ? Rounding::kDown : Rounding::kUp);
  return sign | std::min(bits, overflows_to_infinity ? infinity : infinity - 1);
}

}  // namespace

RoundingScope::RoundingScope(Rounding rounding) {
  constexpr int kModes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  std::fesetround(kModes[static_cast<int>(rounding)]);
}

RoundingScope::~RoundingScope() { std::fesetround(FE_TONEAREST); }

void reset_float_environment() { std::fesetenv(FE_DFL_ENV); }

float half_to_float(uint16_t bits) {
  const uint32_t exponent = bits >> 10 & 0x1F;
  const uint32_t fraction = bits & 0x3FF;
  const uint32_t wide_exponent = exponent == 0x1F ? 0xFF : exponent + 127 - 15;
  const float magnitude = exponent == 0
                              ? std::ldexp(static_cast<float>(fraction), -24)
                              : std::bit_cast<float>(wide_exponent << 23 | fraction << 13);
  return (bits & kSignBit) != 0 ? -magnitude : magnitude;
}

uint16_t to_half(double value, Rounding rounding) { return narrow(value, rounding, 10); }

float bfloat_to_float(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

uint16_t to_bfloat(double value, Rounding rounding) { return narrow(value, rounding, 7); }

}  // namespace tenure::sim
