#pragma once

// Values of any floating type as doubles, which hold them all exactly.

#include "sim/ptx/instructions/lanewise.h"

namespace tenure::sim::ptx {

/// Of a pair, these take and give the low half.
inline double widen(Type type, uint64_t bits, bool flush) {
  if (type == Type::kF64)
    return from_bits<double>(bits);
  if (type == Type::kF32)
    return flush ? flush_subnormal(from_bits<float>(bits)) : from_bits<float>(bits);
  const uint16_t exponent_bits = is_bfloat(type) ? 0x7F80 : 0x7C00;
  if (flush && (bits & exponent_bits) == 0)
    bits &= 0x8000;
  return is_bfloat(type) ? bfloat_to_float(bits) : half_to_float(bits);
}

inline uint16_t narrow_to_half(Type type, double value, Rounding rounding) {
  constexpr uint16_t kCanonicalNan = 0x7FFF;
  if (std::isnan(value))
    return kCanonicalNan;
  return is_bfloat(type) ? to_bfloat(value, rounding) : to_half(value, rounding);
}

/// The double result of `operation`, made odd if it is inexact. Narrowing it then rounds as if
/// from the exact value.
template <class Operation, class... Operands>
double rounded_to_odd(Operation operation, Operands... operands) {
  const double down = rounded(Rounding::kDown, operation, operands...);
  const double up = rounded(Rounding::kUp, operation, operands...);
  return down != up && (to_bits(down) & 1) != 0 ? down : up;
}

/// Applies `operation` to the one or two halves of each source.
template <class Operation, class... Sources>
uint32_t on_halves(Modes modes, Operation operation, Sources... sources) {
  uint32_t result = 0;
  for (unsigned shift = 0; shift < 8 * size_of(modes.type); shift += 16) {
    double value = rounded_to_odd(operation, widen(modes.type, sources >> shift, modes.flush)...);
    if (modes.saturate)
      value = clamp_to_unit(value);
    if (modes.relu && value < 0)
      value = 0;
    uint16_t bits = narrow_to_half(modes.type, value, modes.rounding);
    if (widen(modes.type, bits, modes.flush) == 0)
      bits &= 0x8000;
    result |= uint32_t{bits} << shift;
  }
  return result;
}

}  // namespace tenure::sim::ptx
