#pragma once

// Lane functions that both the plain and the packed opcodes use.

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/gfx9/lanewise.h"

namespace tenure::sim::gfx9 {

template <class T>
inline constexpr auto kAdd = [](T a, T b) -> T { return a + b; };
template <class T>
inline constexpr auto kSubtract = [](T a, T b) -> T { return a - b; };
template <class T>
inline constexpr auto kSubtractReversed = [](T a, T b) -> T { return b - a; };
template <class T>
inline constexpr auto kMultiply = [](T a, T b) -> T { return a * b; };
template <class T>
inline constexpr auto kMin = [](T a, T b) -> T { return std::min(a, b); };
template <class T>
inline constexpr auto kMax = [](T a, T b) -> T { return std::max(a, b); };

/// The count comes first.
template <class T, class Count = Bits<T>>
inline constexpr auto kShiftLeft = [](Count n, T a) -> T { return a << n % kWidth<T>; };
template <class T, class Count = Bits<T>>
inline constexpr auto kShiftRight = [](Count n, T a) -> T { return a >> n % kWidth<T>; };

inline constexpr auto kMultiply16 = [](u16 a, u16 b) -> u16 { return u32{a} * b; };
inline constexpr auto kMultiplyAdd16 = [](u16 a, u16 b, u16 c) -> u16 { return u32{a} * b + c; };

template <class T>
inline constexpr auto kAddSaturating = [](T a, T b) -> T {
  using Limits = std::numeric_limits<T>;
  return std::clamp<i64>(i64{a} + b, Limits::min(), Limits::max());
};
template <class T>
inline constexpr auto kSubtractSaturating = [](T a, T b) -> T {
  using Limits = std::numeric_limits<T>;
  return std::clamp<i64>(i64{a} - b, Limits::min(), Limits::max());
};

/// An integer opcode that wraps, or saturates under the clamp modifier.
template <class Wrapping, class Saturating>
constexpr Semantics by_clamp(Wrapping wrapping, Saturating saturating) {
  Semantics semantics = vectorised(wrapping);
  semantics.compute_clamped = lanewise(saturating).compute;
  return semantics;
}
template <class T>
inline constexpr Semantics kIntegerAdd = by_clamp(kAdd<Bits<T>>, kAddSaturating<T>);
template <class T>
inline constexpr Semantics kIntegerSubtract = by_clamp(kSubtract<Bits<T>>, kSubtractSaturating<T>);

/// The type that the host computes a T in.
template <class T>
using Widened = std::conditional_t<std::is_same_v<T, f16>, f64, T>;

template <class T>
inline constexpr auto kFma = [](T a, T b, T c) -> T {
  return static_cast<T>(std::fma(Widened<T>(a), Widened<T>(b), Widened<T>(c)));
};

/// These prefer a number to a NaN, and order the zeros.
template <class T>
inline constexpr auto kFloatMin = [](T a, T b) -> T {
  const bool is_negative = std::copysign(Widened<T>(1), Widened<T>(a)) < 0;
  return std::isnan(Widened<T>(b)) | (a < b) | ((a == b) & is_negative) ? a : b;
};
template <class T>
inline constexpr auto kFloatMax = [](T a, T b) -> T { return -kFloatMin<T>(-a, -b); };

/// The three-operand form of a function of two.
template <class T, class F>
constexpr auto of_three(F) {
  return [](T a, T b, T c) -> T { return F{}(F{}(a, b), c); };
}

}  // namespace tenure::sim::gfx9
