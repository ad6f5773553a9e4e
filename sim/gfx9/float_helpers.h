#pragma once

// The opcodes that compilers build division and range reduction from. Correctly rounded quotients
// depend on every case here. T is f32 or f64.

#include "sim/gfx9/lanewise.h"

namespace tenure::sim::gfx9 {

/// Scales `value`, which is the numerator or the denominator, so that the iteration that follows
/// meets no denormal. The flag says that the quotient will need scaling back.
template <class T>
Flagged<T> division_scale(T value, T denominator, T numerator);

/// The last step, a * b + quotient, with that scaling undone before the one rounding.
template <class T>
T division_fma(T a, T b, T quotient, bool is_scaled);

/// Replaces the quotient where the operands are special or the result is out of range.
template <class T>
T division_fixup(T quotient, T denominator, T numerator);

/// The 53 bits of 2/pi, from the given segment on, that matter for reducing `angle`.
f64 two_over_pi_segment(f64 angle, u32 segment);

}  // namespace tenure::sim::gfx9
