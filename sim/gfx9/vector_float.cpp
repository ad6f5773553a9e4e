// Floating-point opcodes of VOP1, VOP2 and VOP3. Where hardware approximates (reciprocals, roots,
// exp, log, sin and cos), these give the host's result, which is at least as accurate.

#include <numbers>

#include "sim/core/floats.h"
#include "sim/gfx9/arithmetic.h"
#include "sim/gfx9/float_helpers.h"

namespace tenure::sim::gfx9 {
namespace {

/// The neighbour towards zero of a non-zero number.
template <class T>
T step_towards_zero(T value) {
  return std::bit_cast<T>(static_cast<Bits<T>>(std::bit_cast<Bits<T>>(value) - 1));
}

u32 truncate_to_half(f32 value) { return to_half(value, Rounding::kTowardZero); }

template <class To, class From>
constexpr auto kConvert = [](From a) { return static_cast<To>(a); };
template <class To, class From>
constexpr auto kToInteger = [](From a) { return saturate_to_integer<To>(static_cast<f64>(a)); };
template <unsigned kByte>
constexpr auto kFromByte = [](u32 a) { return static_cast<f32>(field(a, 8 * kByte, 8)); };

/// A function of one number, computed in double precision and rounded to T.
template <class T, class F>
constexpr auto in_double(F) {
  return [](T a) { return static_cast<T>(F{}(static_cast<f64>(a))); };
}
constexpr auto kTruncate = [](f64 a) { return std::trunc(a); };
constexpr auto kCeiling = [](f64 a) { return std::ceil(a); };
constexpr auto kFloor = [](f64 a) { return std::floor(a); };
constexpr auto kNearest = [](f64 a) { return std::nearbyint(a); };
constexpr auto kExp2 = [](f64 a) { return std::exp2(a); };
constexpr auto kLog2 = [](f64 a) { return std::log2(a); };
constexpr auto kReciprocal = [](f64 a) { return 1 / a; };
constexpr auto kSingleReciprocal = [](f32 a) { return 1 / a; };
constexpr auto kRoot = [](f64 a) { return std::sqrt(a); };
constexpr auto kReciprocalRoot = [](f64 a) { return 1 / std::sqrt(a); };
constexpr auto kSineOfTurns = [](f64 a) {
  return std::sin(2 * std::numbers::pi * std::fmod(a, 1));
};
constexpr auto kCosineOfTurns = [](f64 a) {
  return std::cos(2 * std::numbers::pi * std::fmod(a, 1));
};
constexpr auto kMantissa = [](f64 a) {
  int exponent = 0;
  return std::frexp(a, &exponent);
};

template <class To, class T>
constexpr auto kExponent = [](T a) -> To {
  int exponent = 0;
  return std::isfinite(std::frexp(static_cast<f64>(a), &exponent)) ? exponent : 0;
};
template <class T>
constexpr auto kFraction = [](T a) -> T {
  const auto fraction = static_cast<T>(Widened<T>(a) - std::floor(Widened<T>(a)));
  return fraction == 1 ? step_towards_zero(fraction) : fraction;
};
template <class T, class Exponent = i32>
constexpr auto kScale =
    [](T a, Exponent n) { return static_cast<T>(std::ldexp(Widened<T>(a), n)); };

/// Rounds twice.
template <class T>
constexpr auto kMultiplyAdd = [](T a, T b, T c) -> T { return kMultiply<T>(a, b) + c; };
/// Zero times anything is zero.
constexpr auto kMultiplyLegacy = [](f32 a, f32 b) { return a == 0 || b == 0 ? 0 : a * b; };

template <class T>
constexpr auto kFloatMedian = [](T a, T b, T c) -> T {
  const T least = kFloatMin<T>(a, b);
  if (std::isnan(Widened<T>(a)) || std::isnan(Widened<T>(b)) || std::isnan(Widened<T>(c)))
    return kFloatMin<T>(least, c);
  return kFloatMax<T>(least, kFloatMin<T>(kFloatMax<T>(a, b), c));
};

template <class T>
constexpr auto kDivisionScale = [](T a, T b, T c) { return division_scale(a, b, c); };
template <class T>
constexpr auto kDivisionFma = [](T a, T b, T c, bool vcc) { return division_fma(a, b, c, vcc); };
template <class T>
constexpr auto kDivisionFixup = [](T a, T b, T c) {
  return static_cast<T>(division_fixup(Widened<T>(a), Widened<T>(b), Widened<T>(c)));
};

// What the host's vectors do for ordinary numbers.

/// Its exponent is at most `most` from zero.
template <class T>
bool is_moderate(T value, int most) {
  using Signed = std::make_signed_t<Bits<T>>;
  const Signed exponent =
      std::bit_cast<Signed>(std::abs(value)) >> (std::numeric_limits<T>::digits - 1);
  return std::abs(exponent - (std::numeric_limits<T>::max_exponent - 1)) <= most;
}
template <class T>
bool is_normal(T value) {
  return is_moderate(value, std::numeric_limits<T>::max_exponent - 2);
}

template <class To, class From>
constexpr Semantics kTruncation = mostly(
    kToInteger<To, From>,
    [](From a) -> bool {
      using Limits = std::numeric_limits<To>;
      return (a >= static_cast<From>(Limits::min())) & (a < static_cast<From>(Limits::max()));
    },
    kConvert<To, From>);

template <class T>
constexpr Semantics kMantissaOf = mostly(
    in_double<T>(kMantissa), [](T a) { return is_normal(a); },
    [](T a) {
      constexpr auto kExponentBits = std::bit_cast<Bits<T>>(std::numeric_limits<T>::infinity());
      return std::bit_cast<T>((std::bit_cast<Bits<T>>(a) & ~kExponentBits) |
                              std::bit_cast<Bits<T>>(T{0.5}));
    });

template <class T>
constexpr Semantics kExponentOf = mostly(
    kExponent<i32, T>, [](T a) { return is_normal(a); },
    [](T a) -> i32 {
      using Limits = std::numeric_limits<T>;
      return (std::bit_cast<Bits<T>>(std::abs(a)) >> (Limits::digits - 1)) + Limits::min_exponent -
             1;
    });

template <class T>
constexpr Semantics kScaling = mostly(
    kScale<T>,
    [](T, i32 n) -> bool {
      return (n >= std::numeric_limits<T>::min_exponent) &
             (n < std::numeric_limits<T>::max_exponent);
    },
    [](T a, i32 n) {
      using Limits = std::numeric_limits<T>;
      return a * std::bit_cast<T>((static_cast<Bits<T>>(n) + Limits::max_exponent - 1)
                                  << (Limits::digits - 1));
    });

/// A division that needs no scaling: the exponents of such numbers differ by less than a huge one.
template <class T>
constexpr auto kIsEasyDivision = [](T, T denominator, T numerator) -> bool {
  constexpr int kMost = sizeof(T) == 4 ? 47 : 383;
  return is_moderate(denominator, kMost) & (is_moderate(numerator, kMost) | (numerator == 0));
};

template <class T>
constexpr Semantics kDivisionStart =
    mostly(kDivisionScale<T>, kIsEasyDivision<T>, [](T value, T, T numerator) {
      return Flagged<T>{numerator == 0 ? std::numeric_limits<T>::quiet_NaN() : value, false};
    });

template <class T>
constexpr Semantics kDivisionStep =
    mostly(kDivisionFma<T>, [](T, T, T, bool is_scaled) { return !is_scaled; }, kFma<T>);

template <class T>
constexpr Semantics kDivisionEnd = mostly(
    kDivisionFixup<T>,
    [](T quotient, T denominator, T numerator) -> bool {
      return kIsEasyDivision<T>(quotient, denominator, numerator) &
             (is_normal(quotient) | (numerator == 0));
    },
    [](T quotient, T denominator, T numerator) {
      return std::copysign(numerator == 0 ? 0 : quotient, numerator * denominator);
    });

constexpr Opcode kFloatVop1[] = {
    {3, "v_cvt_i32_f64", kTruncation<i32, f64>},
    {4, "v_cvt_f64_i32", vectorised(kConvert<f64, i32>)},
    {5, "v_cvt_f32_i32", vectorised(kConvert<f32, i32>)},
    {6, "v_cvt_f32_u32", vectorised(kConvert<f32, u32>)},
    {7, "v_cvt_u32_f32", kTruncation<u32, f32>},
    {8, "v_cvt_i32_f32", kTruncation<i32, f32>},
    {10, "v_cvt_f16_f32", lanewise(kConvert<f16, f32>)},
    {11, "v_cvt_f32_f16", lanewise(kConvert<f32, f16>)},
    {12, "v_cvt_rpi_i32_f32",
     lanewise([](f32 a) { return saturate_to_integer<i32>(std::floor(a + 0.5)); })},
    {13, "v_cvt_flr_i32_f32",
     lanewise([](f32 a) { return saturate_to_integer<i32>(std::floor(a)); })},
    {14, "v_cvt_off_f32_i4", lanewise([](u32 a) { return sign_extend(a, 4) / 16.0F; })},
    {15, "v_cvt_f32_f64", vectorised(kConvert<f32, f64>)},
    {16, "v_cvt_f64_f32", vectorised(kConvert<f64, f32>)},
    {17, "v_cvt_f32_ubyte0", lanewise(kFromByte<0>)},
    {18, "v_cvt_f32_ubyte1", lanewise(kFromByte<1>)},
    {19, "v_cvt_f32_ubyte2", lanewise(kFromByte<2>)},
    {20, "v_cvt_f32_ubyte3", lanewise(kFromByte<3>)},
    {21, "v_cvt_u32_f64", kTruncation<u32, f64>},
    {22, "v_cvt_f64_u32", vectorised(kConvert<f64, u32>)},
    {23, "v_trunc_f64", vectorised(in_double<f64>(kTruncate))},
    {24, "v_ceil_f64", vectorised(in_double<f64>(kCeiling))},
    {25, "v_rndne_f64", vectorised(in_double<f64>(kNearest))},
    {26, "v_floor_f64", vectorised(in_double<f64>(kFloor))},
    {27, "v_fract_f32", lanewise(kFraction<f32>)},
    {28, "v_trunc_f32", vectorised(in_double<f32>(kTruncate))},
    {29, "v_ceil_f32", vectorised(in_double<f32>(kCeiling))},
    {30, "v_rndne_f32", vectorised(in_double<f32>(kNearest))},
    {31, "v_floor_f32", vectorised(in_double<f32>(kFloor))},
    {32, "v_exp_f32", lanewise(in_double<f32>(kExp2)), kFlushesDenormals},
    {33, "v_log_f32", lanewise(in_double<f32>(kLog2)), kFlushesDenormals},
    {34, "v_rcp_f32", vectorised(kSingleReciprocal), kFlushesDenormals},
    {35, "v_rcp_iflag_f32", vectorised(kSingleReciprocal), kFlushesDenormals},
    {36, "v_rsq_f32", vectorised(in_double<f32>(kReciprocalRoot)), kFlushesDenormals},
    {37, "v_rcp_f64", vectorised(in_double<f64>(kReciprocal))},
    {38, "v_rsq_f64", vectorised(in_double<f64>(kReciprocalRoot))},
    {39, "v_sqrt_f32", vectorised([](f32 a) { return std::sqrt(a); }), kFlushesDenormals},
    {40, "v_sqrt_f64", vectorised(in_double<f64>(kRoot))},
    {41, "v_sin_f32", lanewise(in_double<f32>(kSineOfTurns))},
    {42, "v_cos_f32", lanewise(in_double<f32>(kCosineOfTurns))},
    {48, "v_frexp_exp_i32_f64", kExponentOf<f64>},
    {49, "v_frexp_mant_f64", kMantissaOf<f64>},
    {50, "v_fract_f64", vectorised(kFraction<f64>)},
    {51, "v_frexp_exp_i32_f32", kExponentOf<f32>},
    {52, "v_frexp_mant_f32", kMantissaOf<f32>},
    {57, "v_cvt_f16_u16", lanewise(kConvert<f16, u16>)},
    {58, "v_cvt_f16_i16", lanewise(kConvert<f16, i16>)},
    {59, "v_cvt_u16_f16", lanewise(kToInteger<u16, f16>)},
    {60, "v_cvt_i16_f16", lanewise(kToInteger<i16, f16>)},
    {61, "v_rcp_f16", lanewise(in_double<f16>(kReciprocal))},
    {62, "v_sqrt_f16", lanewise(in_double<f16>(kRoot))},
    {63, "v_rsq_f16", lanewise(in_double<f16>(kReciprocalRoot))},
    {64, "v_log_f16", lanewise(in_double<f16>(kLog2))},
    {65, "v_exp_f16", lanewise(in_double<f16>(kExp2))},
    {66, "v_frexp_mant_f16", lanewise(in_double<f16>(kMantissa))},
    {67, "v_frexp_exp_i16_f16", lanewise(kExponent<i16, f16>)},
    {68, "v_floor_f16", lanewise(in_double<f16>(kFloor))},
    {69, "v_ceil_f16", lanewise(in_double<f16>(kCeiling))},
    {70, "v_trunc_f16", lanewise(in_double<f16>(kTruncate))},
    {71, "v_rndne_f16", lanewise(in_double<f16>(kNearest))},
    {72, "v_fract_f16", lanewise(kFraction<f16>)},
    {73, "v_sin_f16", lanewise(in_double<f16>(kSineOfTurns))},
    {74, "v_cos_f16", lanewise(in_double<f16>(kCosineOfTurns))},
};

constexpr Opcode kFloatVop2[] = {
    {1, "v_add_f32", vectorised(kAdd<f32>)},
    {2, "v_sub_f32", vectorised(kSubtract<f32>)},
    {3, "v_subrev_f32", vectorised(kSubtractReversed<f32>)},
    {4, "v_mul_legacy_f32", lanewise(kMultiplyLegacy), kOnlyGfx906},
    {4, "v_fmac_f64", vectorised(kFma<f64>), kFromGfx90a | kAccumulates},
    {5, "v_mul_f32", vectorised(kMultiply<f32>)},
    {10, "v_min_f32", vectorised(kFloatMin<f32>)},
    {11, "v_max_f32", vectorised(kFloatMax<f32>)},
    {22, "v_mac_f32", vectorised(kMultiplyAdd<f32>),
     kFlushesDenormals | kAccumulates | kBeforeGfx942},
    {23, "v_madmk_f32", vectorised(kMultiplyAdd<f32>),
     kFlushesDenormals | kLiteralFactor | kBeforeGfx942},
    {24, "v_madak_f32", vectorised(kMultiplyAdd<f32>),
     kFlushesDenormals | kLiteralLast | kBeforeGfx942},
    {23, "v_fmamk_f32", vectorised(kFma<f32>), kLiteralFactor | kFromGfx942},
    {24, "v_fmaak_f32", vectorised(kFma<f32>), kLiteralLast | kFromGfx942},
    {31, "v_add_f16", lanewise(kAdd<f16>)},
    {32, "v_sub_f16", lanewise(kSubtract<f16>)},
    {33, "v_subrev_f16", lanewise(kSubtractReversed<f16>)},
    {34, "v_mul_f16", lanewise(kMultiply<f16>)},
    {35, "v_mac_f16", lanewise(kMultiplyAdd<f16>), kAccumulates},
    {36, "v_madmk_f16", lanewise(kMultiplyAdd<f16>), kLiteralFactor},
    {37, "v_madak_f16", lanewise(kMultiplyAdd<f16>), kLiteralLast},
    {45, "v_max_f16", lanewise(kFloatMax<f16>)},
    {46, "v_min_f16", lanewise(kFloatMin<f16>)},
    {51, "v_ldexp_f16", lanewise(kScale<f16, i16>)},
    {59, "v_fmac_f32", vectorised(kFma<f32>), kAccumulates},
};

constexpr Opcode kFloatVop3[] = {
    {448, "v_mad_legacy_f32",
     lanewise([](f32 a, f32 b, f32 c) { return kMultiplyLegacy(a, b) + c; }),
     kFlushesDenormals | kBeforeGfx942},
    {449, "v_mad_f32", vectorised(kMultiplyAdd<f32>), kFlushesDenormals | kBeforeGfx942},
    {459, "v_fma_f32", vectorised(kFma<f32>)},
    {460, "v_fma_f64", vectorised(kFma<f64>)},
    {464, "v_min3_f32", vectorised(of_three<f32>(kFloatMin<f32>))},
    {467, "v_max3_f32", vectorised(of_three<f32>(kFloatMax<f32>))},
    {470, "v_med3_f32", lanewise(kFloatMedian<f32>)},
    {478, "v_div_fixup_f32", kDivisionEnd<f32>},
    {479, "v_div_fixup_f64", kDivisionEnd<f64>},
    {480, "v_div_scale_f32", kDivisionStart<f32>},
    {481, "v_div_scale_f64", kDivisionStart<f64>},
    {482, "v_div_fmas_f32", kDivisionStep<f32>},
    {483, "v_div_fmas_f64", kDivisionStep<f64>},
    {490, "v_mad_legacy_f16", lanewise(kMultiplyAdd<f16>)},
    {494, "v_fma_legacy_f16", lanewise(kFma<f16>)},
    {495, "v_div_fixup_legacy_f16", lanewise(kDivisionFixup<f16>)},
    {500, "v_min3_f16", lanewise(of_three<f16>(kFloatMin<f16>)), kSelectsHalves},
    {503, "v_max3_f16", lanewise(of_three<f16>(kFloatMax<f16>)), kSelectsHalves},
    {506, "v_med3_f16", lanewise(kFloatMedian<f16>), kSelectsHalves},
    {515, "v_mad_f16", lanewise(kMultiplyAdd<f16>), kSelectsHalves},
    {518, "v_fma_f16", lanewise(kFma<f16>), kSelectsHalves},
    {519, "v_div_fixup_f16", lanewise(kDivisionFixup<f16>), kSelectsHalves},
    {640, "v_add_f64", vectorised(kAdd<f64>)},
    {641, "v_mul_f64", vectorised(kMultiply<f64>)},
    {642, "v_min_f64", vectorised(kFloatMin<f64>)},
    {643, "v_max_f64", vectorised(kFloatMax<f64>)},
    {644, "v_ldexp_f64", kScaling<f64>},
    {648, "v_ldexp_f32", kScaling<f32>},
    {658, "v_trig_preop_f64", lanewise([](f64 a, u32 b) { return two_over_pi_segment(a, b); })},
    {662, "v_cvt_pkrtz_f16_f32",
     lanewise([](f32 a, f32 b) { return truncate_to_half(a) | truncate_to_half(b) << 16; })},
    {673, "v_mul_legacy_f32", lanewise(kMultiplyLegacy), kFromGfx90a},
};

}  // namespace

void add_vector_float(OpcodeTable& table) {
  table.add(Family::kVop1, kFloatVop1);
  table.add(Family::kVop2, kFloatVop2);
  table.add(Family::kVop3, kFloatVop3);
}

}  // namespace tenure::sim::gfx9
