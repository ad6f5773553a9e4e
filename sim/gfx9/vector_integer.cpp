// Integer and bitwise opcodes of VOP1, VOP2 and VOP3.

#include "sim/gfx9/arithmetic.h"

namespace tenure::sim::gfx9 {
namespace {

constexpr u32 u24(u32 a) { return a & 0xff'ffff; }
constexpr i64 i24(u32 a) { return sign_extend(a, 24); }

enum class Sum { kAdd, kSubtract, kSubtractReversed };

/// Every address is made of these, so they find their carries with few steps.
template <Sum kSum>
struct WithCarry {
  template <class Host>
  static u64 run(Lanes* result, const Lanes* a, const Lanes* b, const Lanes*, u64 carries_in,
                 u64 lanes) {
    const Lanes& left = kSum == Sum::kSubtractReversed ? *b : *a;
    const Lanes& right = kSum == Sum::kSubtractReversed ? *a : *b;
    Lanes sums;
    Lanes carries;
    Host::overwrite(sums, lanes, [&](size_t lane) {
      return kSum == Sum::kAdd ? left[lane] + right[lane] : left[lane] - right[lane];
    });
    if ((carries_in & lanes) != 0)
      Host::assign(sums, carries_in & lanes, [&](size_t lane) {
        return kSum == Sum::kAdd ? sums[lane] + 1 : sums[lane] - 1;
      });
    Host::overwrite(carries, lanes, [&](size_t lane) {
      const u32 x = kSum == Sum::kAdd ? left[lane] : ~left[lane];
      return (x & right[lane]) |
             ((x | right[lane]) & (kSum == Sum::kAdd ? ~sums[lane] : sums[lane]));
    });
    Host::assign(*result, lanes, [&](size_t lane) { return sums[lane]; });
    return Host::top_bits(carries, lanes);
  }
};

/// `carry` is Type::kMask for an opcode that reads one.
template <Sum kSum>
constexpr Semantics with_carry(Type carry = Type::kNone) {
  return {execute_lanewise,
          Type::kU32,
          true,
          {Type::kU32, Type::kU32, carry},
          kForms<WithCarry<kSum>>,
          kForms<WithCarry<kSum>>};
}

/// The second result is bit 64 of the exact sum.
template <class T, class Wide>
constexpr auto kWideMultiplyAdd = [](T a, T b, Wide c) -> Flagged<u64> {
  const u64 product = Wide{a} * b;
  const u64 sum = product + c;
  const u64 extensions = std::is_signed_v<T> ? (product ^ c) >> 63 : 0;
  return {sum, ((sum < product ? 1U : 0U) ^ extensions) != 0};
};

template <class T>
constexpr auto kMedian =
    [](T a, T b, T c) -> T { return std::max(std::min(a, b), std::min(std::max(a, b), c)); };
template <class T>
constexpr auto kExtract = [](T a, u32 first, u32 width) -> T {
  const u32 unused = (32 - width % 32) % 32;
  return unused == 0 ? 0 : static_cast<T>(static_cast<u32>(a >> first % 32) << unused) >> unused;
};

/// The sum of the absolute differences of the `kPart`-bit parts.
template <unsigned kPart>
constexpr auto kSumOfDifferences = [](u32 a, u32 b, u32 sum) -> u32 {
  for (unsigned first = 0; first < 32; first += kPart) {
    const u32 x = extract(a, first, kPart);
    const u32 y = extract(b, first, kPart);
    sum += std::max(x, y) - std::min(x, y);
  }
  return sum;
};

/// Selectors 0-7 take a byte, 8-11 the sign of a word, 12 is zero and the rest are all ones.
constexpr u32 permute_bytes(u32 high, u32 low, u32 selectors) {
  const u64 bytes = u64{high} << 32 | low;
  u32 result = 0;
  for (unsigned first = 0; first < 32; first += 8) {
    const u32 selector = field(selectors, first, 8);
    const bool is_ones = selector > 12 || (selector / 4 == 2 && bit(bytes, selector % 4 * 16 + 15));
    const u32 byte = selector < 8 ? bytes >> 8 * selector & 0xff : is_ones ? 0xff : 0;
    result |= byte << first;
  }
  return result;
}

template <class T, class Narrow>
constexpr auto kPackSaturating = [](T a, T b) -> u32 {
  const auto narrow = [](T value) -> u32 {
    using Limits = std::numeric_limits<Narrow>;
    return static_cast<u16>(std::clamp<T>(value, Limits::min(), Limits::max()));
  };
  return narrow(a) | narrow(b) << 16;
};

constexpr Opcode kIntegerVop1[] = {
    {1, "v_mov_b32", vectorised(kMove<u32>)},
    {43, "v_not_b32", vectorised(kNot<u32>)},
    {44, "v_bfrev_b32", lanewise(kReverse<u32>)},
    {45, "v_ffbh_u32", lanewise(kHighestOne<u32>)},
    {46, "v_ffbl_b32", lanewise(kLowestOne<u32>)},
    {47, "v_ffbh_i32", lanewise(kHighestNonSign<i32>)},
    {56, "v_mov_b64", vectorised(kMove<u64>), kFromGfx942},
    {82, "v_accvgpr_mov_b32", vectorised(kMove<u32>),
     kFromGfx90a | kReadsAccumulator | kWritesAccumulator},
};

constexpr Opcode kIntegerVop2[] = {
    {0, "v_cndmask_b32", vectorised([](u32 a, u32 b, bool c) { return c ? b : a; })},
    {6, "v_mul_i32_i24", vectorised([](u32 a, u32 b) -> u32 { return i24(a) * i24(b); })},
    {7, "v_mul_hi_i32_i24", lanewise([](u32 a, u32 b) -> u32 { return i24(a) * i24(b) >> 32; })},
    {8, "v_mul_u32_u24", vectorised([](u32 a, u32 b) { return u24(a) * u24(b); })},
    {9, "v_mul_hi_u32_u24", lanewise([](u32 a, u32 b) { return kMultiplyHigh(u24(a), u24(b)); })},
    {12, "v_min_i32", vectorised(kMin<i32>)},
    {13, "v_max_i32", vectorised(kMax<i32>)},
    {14, "v_min_u32", vectorised(kMin<u32>)},
    {15, "v_max_u32", vectorised(kMax<u32>)},
    {16, "v_lshrrev_b32", vectorised(kShiftRight<u32>)},
    {17, "v_ashrrev_i32", vectorised(kShiftRight<i32>)},
    {18, "v_lshlrev_b32", vectorised(kShiftLeft<u32>)},
    {19, "v_and_b32", vectorised(kAnd<u32>)},
    {20, "v_or_b32", vectorised(kOr<u32>)},
    {21, "v_xor_b32", vectorised(kXor<u32>)},
    {25, "v_add_co_u32", with_carry<Sum::kAdd>()},
    {26, "v_sub_co_u32", with_carry<Sum::kSubtract>()},
    {27, "v_subrev_co_u32", with_carry<Sum::kSubtractReversed>()},
    {28, "v_addc_co_u32", with_carry<Sum::kAdd>(Type::kMask)},
    {29, "v_subb_co_u32", with_carry<Sum::kSubtract>(Type::kMask)},
    {30, "v_subbrev_co_u32", with_carry<Sum::kSubtractReversed>(Type::kMask)},
    {38, "v_add_u16", kIntegerAdd<u16>, kSaturates},
    {39, "v_sub_u16", kIntegerSubtract<u16>, kSaturates},
    {40, "v_subrev_u16", lanewise(kSubtractReversed<u16>)},
    {41, "v_mul_lo_u16", lanewise(kMultiply16)},
    {42, "v_lshlrev_b16", lanewise(kShiftLeft<u16>)},
    {43, "v_lshrrev_b16", lanewise(kShiftRight<u16>)},
    {44, "v_ashrrev_i16", lanewise(kShiftRight<i16>)},
    {47, "v_max_u16", lanewise(kMax<u16>)},
    {48, "v_max_i16", lanewise(kMax<i16>)},
    {49, "v_min_u16", lanewise(kMin<u16>)},
    {50, "v_min_i16", lanewise(kMin<i16>)},
    {52, "v_add_u32", kIntegerAdd<u32>, kSaturates},
    {53, "v_sub_u32", kIntegerSubtract<u32>, kSaturates},
    {54, "v_subrev_u32",
     by_clamp(kSubtractReversed<u32>, [](u32 a, u32 b) { return kSubtractSaturating<u32>(b, a); }),
     kSaturates},
    {61, "v_xnor_b32", lanewise(kXnor<u32>)},
};

constexpr Opcode kIntegerVop3[] = {
    {450, "v_mad_i32_i24",
     vectorised([](u32 a, u32 b, u32 c) -> u32 { return i24(a) * i24(b) + c; })},
    {451, "v_mad_u32_u24", vectorised([](u32 a, u32 b, u32 c) { return u24(a) * u24(b) + c; })},
    {456, "v_bfe_u32", vectorised(kExtract<u32>)},
    {457, "v_bfe_i32", vectorised(kExtract<i32>)},
    {458, "v_bfi_b32", vectorised([](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); })},
    {462, "v_alignbit_b32",
     vectorised([](u32 a, u32 b, u32 n) -> u32 { return b >> n % 32 | a << 1 << (31 - n % 32); })},
    {463, "v_alignbyte_b32",
     lanewise([](u32 a, u32 b, u32 n) -> u32 { return (u64{a} << 32 | b) >> n % 4 * 8; })},
    {465, "v_min3_i32", lanewise(of_three<i32>(kMin<i32>))},
    {466, "v_min3_u32", lanewise(of_three<u32>(kMin<u32>))},
    {468, "v_max3_i32", lanewise(of_three<i32>(kMax<i32>))},
    {469, "v_max3_u32", lanewise(of_three<u32>(kMax<u32>))},
    {471, "v_med3_i32", lanewise(kMedian<i32>)},
    {472, "v_med3_u32", lanewise(kMedian<u32>)},
    {473, "v_sad_u8", lanewise(kSumOfDifferences<8>)},
    {475, "v_sad_u16", lanewise(kSumOfDifferences<16>)},
    {476, "v_sad_u32", lanewise(kSumOfDifferences<32>)},
    {488, "v_mad_u64_u32", vectorised(kWideMultiplyAdd<u32, u64>)},
    {489, "v_mad_i64_i32", vectorised(kWideMultiplyAdd<i32, i64>)},
    {491, "v_mad_legacy_u16", lanewise(kMultiplyAdd16)},
    {492, "v_mad_legacy_i16", lanewise(kMultiplyAdd16)},
    {493, "v_perm_b32", lanewise([](u32 a, u32 b, u32 c) { return permute_bytes(a, b, c); })},
    {497, "v_mad_u32_u16", lanewise([](u16 a, u16 b, u32 c) { return u32{a} * b + c; }),
     kSelectsHalves},
    {498, "v_mad_i32_i16", lanewise([](i16 a, i16 b, u32 c) -> u32 { return a * b + c; }),
     kSelectsHalves},
    {499, "v_xad_u32", vectorised([](u32 a, u32 b, u32 c) { return (a ^ b) + c; })},
    {501, "v_min3_i16", lanewise(of_three<i16>(kMin<i16>)), kSelectsHalves},
    {502, "v_min3_u16", lanewise(of_three<u16>(kMin<u16>)), kSelectsHalves},
    {504, "v_max3_i16", lanewise(of_three<i16>(kMax<i16>)), kSelectsHalves},
    {505, "v_max3_u16", lanewise(of_three<u16>(kMax<u16>)), kSelectsHalves},
    {507, "v_med3_i16", lanewise(kMedian<i16>), kSelectsHalves},
    {508, "v_med3_u16", lanewise(kMedian<u16>), kSelectsHalves},
    {509, "v_lshl_add_u32", vectorised([](u32 a, u32 n, u32 c) { return (a << n % 32) + c; })},
    {510, "v_add_lshl_u32", vectorised([](u32 a, u32 b, u32 n) { return (a + b) << n % 32; })},
    {511, "v_add3_u32", vectorised(of_three<u32>(kAdd<u32>))},
    {512, "v_lshl_or_b32", vectorised([](u32 a, u32 n, u32 c) { return a << n % 32 | c; })},
    {513, "v_and_or_b32", vectorised([](u32 a, u32 b, u32 c) { return (a & b) | c; })},
    {514, "v_or3_b32", vectorised(of_three<u32>(kOr<u32>))},
    {516, "v_mad_u16", lanewise(kMultiplyAdd16), kSelectsHalves},
    {517, "v_mad_i16", lanewise(kMultiplyAdd16), kSelectsHalves},
    {520, "v_lshl_add_u64", vectorised([](u64 a, u32 n, u64 c) { return (a << u64{n} % 8) + c; }),
     kFromGfx942},
    {645, "v_mul_lo_u32", vectorised(kMultiplyLow)},
    {646, "v_mul_hi_u32", vectorised(kMultiplyHigh)},
    {647, "v_mul_hi_i32", vectorised(kMultiplyHighSigned)},
    {651, "v_bcnt_u32_b32", lanewise([](u32 a, u32 b) -> u32 { return std::popcount(a) + b; })},
    {655, "v_lshlrev_b64", vectorised(kShiftLeft<u64, u32>)},
    {656, "v_lshrrev_b64", vectorised(kShiftRight<u64, u32>)},
    {657, "v_ashrrev_i64", vectorised(kShiftRight<i64, u32>)},
    {659, "v_bfm_b32", lanewise(kBitMask<u32>)},
    {663, "v_cvt_pk_u16_u32", lanewise(kPackSaturating<u32, u16>)},
    {664, "v_cvt_pk_i16_i32", lanewise(kPackSaturating<i32, i16>)},
    {668, "v_add_i32", kIntegerAdd<i32>, kSaturates},
    {669, "v_sub_i32", kIntegerSubtract<i32>, kSaturates},
    {670, "v_add_i16", kIntegerAdd<i16>, kSaturates | kSelectsHalves},
    {671, "v_sub_i16", kIntegerSubtract<i16>, kSaturates | kSelectsHalves},
    {672, "v_pack_b32_f16", lanewise([](u16 a, u16 b) { return u32{b} << 16 | a; }),
     kSelectsHalves},
};

constexpr Opcode kAccumulatorMoves[] = {
    {88, "v_accvgpr_read_b32", vectorised(kMove<u32>), kFromGfx90a | kReadsAccumulator},
    {89, "v_accvgpr_write_b32", vectorised(kMove<u32>), kFromGfx90a | kWritesAccumulator},
};

}  // namespace

void add_vector_integer(OpcodeTable& table) {
  table.add(Family::kVop1, kIntegerVop1);
  table.add(Family::kVop2, kIntegerVop2);
  table.add(Family::kVop3, kIntegerVop3);
  table.add(Family::kVop3p, kAccumulatorMoves);
}

}  // namespace tenure::sim::gfx9
