#include "sim/gfx9/float_helpers.h"

#include <cmath>
#include <limits>

namespace tenure::sim::gfx9 {
namespace {

template <class T>
struct Format;

template <>
struct Format<f32> {
  using Wider = f64;
  static constexpr int kBias = 127;
  static constexpr int kScale = 64;
  static constexpr int kHugeQuotient = 96;
  static constexpr int kTinyNumerator = 23;
  static constexpr int kVanishingQuotient = -150;
};

template <>
struct Format<f64> {
#ifdef __x86_64__
  using Wider = __float128;
#else
  using Wider = long double;
#endif
  static constexpr int kBias = 1023;
  static constexpr int kScale = 128;
  static constexpr int kHugeQuotient = 768;
  static constexpr int kTinyNumerator = 53;
  static constexpr int kVanishingQuotient = -1075;
};

template <class T>
int biased_exponent(T value) {
  return std::bit_cast<Bits<T>>(std::abs(value)) >> (std::numeric_limits<T>::digits - 1);
}

template <class T>
bool is_tiny(T value) {
  return std::abs(value) < std::numeric_limits<T>::min();
}

/// The fraction of 2/pi, most significant bits first. Hardware holds 1201 of them.
constexpr u64 kTwoOverPi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

}  // namespace

template <class T>
Flagged<T> division_scale(T value, T denominator, T numerator) {
  using F = Format<T>;
  const auto scaled = [&](bool applies, int sign) {
    return applies ? std::ldexp(value, sign * F::kScale) : value;
  };
  if (numerator == 0 || denominator == 0)
    return {std::numeric_limits<T>::quiet_NaN(), false};
  if (biased_exponent(numerator) - biased_exponent(denominator) >= F::kHugeQuotient)
    return {scaled(value == denominator, 1), true};
  if (is_tiny(denominator))
    return {scaled(true, 1), false};
  const bool has_tiny_quotient = is_tiny(numerator / denominator);
  if (is_tiny(1 / denominator))
    return {scaled(!has_tiny_quotient || value == denominator, -1), has_tiny_quotient};
  if (has_tiny_quotient)
    return {scaled(value == numerator, 1), true};
  return {scaled(biased_exponent(numerator) <= F::kTinyNumerator, 1), false};
}

template <class T>
T division_fma(T a, T b, T quotient, bool is_scaled) {
  using F = Format<T>;
  if (!is_scaled)
    return std::fma(a, b, quotient);
  const T scale = std::ldexp(T{1}, biased_exponent(quotient) > F::kBias ? F::kScale : -F::kScale);
  return static_cast<T>((typename F::Wider{a} * b + quotient) * scale);
}

template <class T>
T division_fixup(T quotient, T denominator, T numerator) {
  const auto is_special = [](T value) { return value == 0 || !std::isfinite(value); };
  if (is_special(numerator) || is_special(denominator))
    return numerator / denominator;
  T magnitude = std::abs(quotient);
  if (biased_exponent(numerator) - biased_exponent(denominator) < Format<T>::kVanishingQuotient)
    magnitude = 0;
  else if (!std::isfinite(quotient))
    magnitude = std::numeric_limits<T>::infinity();
  return std::signbit(numerator) != std::signbit(denominator) ? -magnitude : magnitude;
}

f64 two_over_pi_segment(f64 angle, u32 segment) {
  const int exponent = biased_exponent(angle);
  const int shift = static_cast<int>(segment % 32) * 53 + std::max(exponent - 1077, 0);
  const auto word = [](size_t index) -> unsigned __int128 {
    return index < std::size(kTwoOverPi) ? kTwoOverPi[index] : 0;
  };
  const auto window = word(shift / 64) << 64 | word(shift / 64 + 1);
  const auto bits = static_cast<u64>(window << shift % 64 >> (128 - 53));
  return std::ldexp(static_cast<f64>(bits), -53 - shift + (exponent >= 1968 ? 128 : 0));
}

template Flagged<f32> division_scale(f32, f32, f32);
template Flagged<f64> division_scale(f64, f64, f64);
template f32 division_fma(f32, f32, f32, bool);
template f64 division_fma(f64, f64, f64, bool);
template f32 division_fixup(f32, f32, f32);
template f64 division_fixup(f64, f64, f64);

}  // namespace tenure::sim::gfx9
