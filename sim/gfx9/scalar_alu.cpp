// SOP1, SOP2, SOPC and SOPK, but for the opcodes that steer the wave.

#include <utility>

#include "sim/gfx9/bits.h"
#include "sim/gfx9/wave.h"

namespace tenure::sim::gfx9 {
namespace {

/// How an opcode treats SCC, and so how its function is called.
enum class Scc {
  kKept,
  kNonZero,   ///< Set if the result is not zero.
  kResult,    ///< The function gives it, and there is no destination.
  kArgument,  ///< The function's first argument refers to it.
};

template <Scc kScc, class F, class R, class... A>
void execute(Wave& wave, const Instruction& instruction) {
  const R result = [&]<size_t... I>(std::index_sequence<I...>) {
    if constexpr (kScc == Scc::kArgument)
      return F{}(wave.scc, wave.read<A>(instruction.sources[I])...);
    else
      return F{}(wave.read<A>(instruction.sources[I])...);
  }(std::index_sequence_for<A...>());
  if constexpr (kScc == Scc::kNonZero || kScc == Scc::kResult)
    wave.scc = result != 0;
  if constexpr (kScc != Scc::kResult)
    wave.set_scalar(instruction.destination.index, result);
}

template <Scc kScc, class F, class R, class... A>
constexpr Semantics deduce(R (F::*)(A...) const) {
  return {execute<kScc, F, R, A...>, kTypeOf<R>, false, {kTypeOf<A>...}};
}
template <class F, class R, class... A>
constexpr Semantics deduce_with_scc(R (F::*)(bool&, A...) const) {
  return {execute<Scc::kArgument, F, R, A...>, kTypeOf<R>, false, {kTypeOf<A>...}};
}

template <class F>
constexpr Semantics plain(F) {
  return deduce<Scc::kKept>(&F::operator());
}
template <class F>
constexpr Semantics nonzero(F) {
  return deduce<Scc::kNonZero>(&F::operator());
}
template <class F>
constexpr Semantics test(F) {
  return deduce<Scc::kResult>(&F::operator());
}
template <class F>
constexpr Semantics with_scc(F) {
  return deduce_with_scc(&F::operator());
}

/// EXEC becomes F(source, EXEC), and the destination gets the old or the new one.
template <class F, bool kSavesOld>
void change_exec(Wave& wave, const Instruction& instruction) {
  const u64 old = wave.exec();
  const u64 changed = F{}(wave.read<u64>(instruction.sources[0]), old);
  wave.set_scalar(instruction.destination.index, kSavesOld ? old : changed);
  wave.set_scalar(kExec, changed);
  wave.scc = changed != 0;
}
template <class F>
constexpr Semantics save_exec(F) {
  return {change_exec<F, true>, Type::kU64, false, {Type::kU64}};
}
template <class F>
constexpr Semantics write_exec(F) {
  return {change_exec<F, false>, Type::kU64, false, {Type::kU64}};
}

/// A move in which M0 is added to the number of one register.
template <class T, bool kIndexesSource>
void move_relative(Wave& wave, const Instruction& instruction) {
  Operand source = instruction.sources[0];
  Operand destination = instruction.destination;
  Operand& indexed = kIndexesSource ? source : destination;
  const u64 index = u64{indexed.index} + wave.scalars[kM0];
  if (index >= kFlatScratch)
    return wave.fail("M0 indexes past the scalar registers");
  indexed.index = index;
  wave.set_scalar(destination.index, wave.read<T>(source));
}
template <class T, bool kIndexesSource>
constexpr Semantics kMoveRelative = {
    move_relative<T, kIndexesSource>, kTypeOf<T>, false, {kTypeOf<T>}};

u32 carry_out(bool& scc, u64 wide) {
  scc = wide >> 32 != 0;
  return wide;
}

template <class T>
constexpr auto kAddWithScc = [](bool& scc, T a, T b) -> T {
  scc = __builtin_add_overflow(a, b, &a);
  return a;
};
template <class T>
constexpr auto kSubtractWithScc = [](bool& scc, T a, T b) -> T {
  scc = __builtin_sub_overflow(a, b, &a);
  return a;
};
template <class T>
constexpr auto kMinWithScc = [](bool& scc, T a, T b) -> T {
  scc = a < b;
  return scc ? a : b;
};
template <class T>
constexpr auto kMaxWithScc = [](bool& scc, T a, T b) -> T {
  scc = a > b;
  return scc ? a : b;
};
template <unsigned kShift>
constexpr auto kShiftAdd =
    [](bool& scc, u32 a, u32 b) { return carry_out(scc, (u64{a} << kShift) + b); };
template <class T>
constexpr auto kSelect = [](bool& scc, T a, T b) -> T { return scc ? a : b; };
template <class T>
constexpr auto kAndNot = [](T a, T b) -> T { return a & ~b; };
template <class T>
constexpr auto kOrNot = [](T a, T b) -> T { return a | ~b; };
template <class T>
constexpr auto kNand = [](T a, T b) -> T { return ~(a & b); };
template <class T>
constexpr auto kNor = [](T a, T b) -> T { return ~(a | b); };
constexpr auto kNotAnd = [](u64 a, u64 b) -> u64 { return ~a & b; };
template <class T>
constexpr auto kScalarShiftLeft = [](T a, u32 b) -> T { return a << b % kWidth<T>; };
template <class T>
constexpr auto kScalarShiftRight = [](T a, u32 b) -> T { return a >> b % kWidth<T>; };
template <class T>
constexpr auto kScalarExtract =
    [](T a, u32 b) -> T { return extract(a, b % kWidth<T>, field(b, 16, 7)); };
template <class T>
constexpr auto kCountZeros = [](T a) -> i32 { return std::popcount(~a); };
template <class T>
constexpr auto kCountOnes = [](T a) -> i32 { return std::popcount(a); };
template <class T>
constexpr auto kLowestZero = [](T a) -> i32 { return kLowestOne<T>(~a); };
template <class T>
constexpr auto kClearBit = [](u32 index, T old) -> T { return old & ~(T{1} << index % kWidth<T>); };
template <class T>
constexpr auto kSetBit = [](u32 index, T old) -> T { return old | T{1} << index % kWidth<T>; };
template <class T, bool kValue>
constexpr auto kBitIs = [](T a, u32 index) { return bit(a, index % kWidth<T>) == kValue; };

constexpr u32 magnitude(u32 a) { return bit(a, 31) ? 0 - a : a; }

constexpr Opcode kSop2[] = {
    {0, "s_add_u32", with_scc(kAddWithScc<u32>)},
    {1, "s_sub_u32", with_scc(kSubtractWithScc<u32>)},
    {2, "s_add_i32", with_scc(kAddWithScc<i32>)},
    {3, "s_sub_i32", with_scc(kSubtractWithScc<i32>)},
    {4, "s_addc_u32",
     with_scc([](bool& scc, u32 a, u32 b) { return carry_out(scc, u64{a} + b + scc); })},
    {5, "s_subb_u32",
     with_scc([](bool& scc, u32 a, u32 b) { return carry_out(scc, u64{a} - b - scc); })},
    {6, "s_min_i32", with_scc(kMinWithScc<i32>)},
    {7, "s_min_u32", with_scc(kMinWithScc<u32>)},
    {8, "s_max_i32", with_scc(kMaxWithScc<i32>)},
    {9, "s_max_u32", with_scc(kMaxWithScc<u32>)},
    {10, "s_cselect_b32", with_scc(kSelect<u32>)},
    {11, "s_cselect_b64", with_scc(kSelect<u64>)},
    {12, "s_and_b32", nonzero(kAnd<u32>)},
    {13, "s_and_b64", nonzero(kAnd<u64>)},
    {14, "s_or_b32", nonzero(kOr<u32>)},
    {15, "s_or_b64", nonzero(kOr<u64>)},
    {16, "s_xor_b32", nonzero(kXor<u32>)},
    {17, "s_xor_b64", nonzero(kXor<u64>)},
    {18, "s_andn2_b32", nonzero(kAndNot<u32>)},
    {19, "s_andn2_b64", nonzero(kAndNot<u64>)},
    {20, "s_orn2_b32", nonzero(kOrNot<u32>)},
    {21, "s_orn2_b64", nonzero(kOrNot<u64>)},
    {22, "s_nand_b32", nonzero(kNand<u32>)},
    {23, "s_nand_b64", nonzero(kNand<u64>)},
    {24, "s_nor_b32", nonzero(kNor<u32>)},
    {25, "s_nor_b64", nonzero(kNor<u64>)},
    {26, "s_xnor_b32", nonzero(kXnor<u32>)},
    {27, "s_xnor_b64", nonzero(kXnor<u64>)},
    {28, "s_lshl_b32", nonzero(kScalarShiftLeft<u32>)},
    {29, "s_lshl_b64", nonzero(kScalarShiftLeft<u64>)},
    {30, "s_lshr_b32", nonzero(kScalarShiftRight<u32>)},
    {31, "s_lshr_b64", nonzero(kScalarShiftRight<u64>)},
    {32, "s_ashr_i32", nonzero(kScalarShiftRight<i32>)},
    {33, "s_ashr_i64", nonzero(kScalarShiftRight<i64>)},
    {34, "s_bfm_b32", plain(kBitMask<u32>)},
    {35, "s_bfm_b64", plain(kBitMask<u64>)},
    {36, "s_mul_i32", plain(kMultiplyLow)},
    {37, "s_bfe_u32", nonzero(kScalarExtract<u32>)},
    {38, "s_bfe_i32", nonzero(kScalarExtract<i32>)},
    {39, "s_bfe_u64", nonzero(kScalarExtract<u64>)},
    {40, "s_bfe_i64", nonzero(kScalarExtract<i64>)},
    {42, "s_absdiff_i32", nonzero([](u32 a, u32 b) { return magnitude(a - b); })},
    {44, "s_mul_hi_u32", plain(kMultiplyHigh)},
    {45, "s_mul_hi_i32", plain(kMultiplyHighSigned)},
    {46, "s_lshl1_add_u32", with_scc(kShiftAdd<1>)},
    {47, "s_lshl2_add_u32", with_scc(kShiftAdd<2>)},
    {48, "s_lshl3_add_u32", with_scc(kShiftAdd<3>)},
    {49, "s_lshl4_add_u32", with_scc(kShiftAdd<4>)},
    {50, "s_pack_ll_b32_b16", plain([](u32 a, u32 b) { return (a & 0xffff) | b << 16; })},
    {51, "s_pack_lh_b32_b16", plain([](u32 a, u32 b) { return (a & 0xffff) | (b & ~0xffffU); })},
    {52, "s_pack_hh_b32_b16", plain([](u32 a, u32 b) { return a >> 16 | (b & ~0xffffU); })},
};

// The second source is the destination's old value.
constexpr Opcode kSop1[] = {
    {0, "s_mov_b32", plain(kMove<u32>)},
    {1, "s_mov_b64", plain(kMove<u64>)},
    {2, "s_cmov_b32", with_scc(kSelect<u32>)},
    {3, "s_cmov_b64", with_scc(kSelect<u64>)},
    {4, "s_not_b32", nonzero(kNot<u32>)},
    {5, "s_not_b64", nonzero(kNot<u64>)},
    {8, "s_brev_b32", plain(kReverse<u32>)},
    {9, "s_brev_b64", plain(kReverse<u64>)},
    {10, "s_bcnt0_i32_b32", nonzero(kCountZeros<u32>)},
    {11, "s_bcnt0_i32_b64", nonzero(kCountZeros<u64>)},
    {12, "s_bcnt1_i32_b32", nonzero(kCountOnes<u32>)},
    {13, "s_bcnt1_i32_b64", nonzero(kCountOnes<u64>)},
    {14, "s_ff0_i32_b32", plain(kLowestZero<u32>)},
    {15, "s_ff0_i32_b64", plain(kLowestZero<u64>)},
    {16, "s_ff1_i32_b32", plain(kLowestOne<u32>)},
    {17, "s_ff1_i32_b64", plain(kLowestOne<u64>)},
    {18, "s_flbit_i32_b32", plain(kHighestOne<u32>)},
    {19, "s_flbit_i32_b64", plain(kHighestOne<u64>)},
    {20, "s_flbit_i32", plain(kHighestNonSign<i32>)},
    {21, "s_flbit_i32_i64", plain(kHighestNonSign<i64>)},
    {22, "s_sext_i32_i8", plain([](u32 a) { return sign_extend(a, 8); })},
    {23, "s_sext_i32_i16", plain([](u32 a) { return sign_extend(a, 16); })},
    {24, "s_bitset0_b32", plain(kClearBit<u32>)},
    {25, "s_bitset0_b64", plain(kClearBit<u64>)},
    {26, "s_bitset1_b32", plain(kSetBit<u32>)},
    {27, "s_bitset1_b64", plain(kSetBit<u64>)},
    {32, "s_and_saveexec_b64", save_exec(kAnd<u64>)},
    {33, "s_or_saveexec_b64", save_exec(kOr<u64>)},
    {34, "s_xor_saveexec_b64", save_exec(kXor<u64>)},
    {35, "s_andn2_saveexec_b64", save_exec(kAndNot<u64>)},
    {36, "s_orn2_saveexec_b64", save_exec(kOrNot<u64>)},
    {37, "s_nand_saveexec_b64", save_exec(kNand<u64>)},
    {38, "s_nor_saveexec_b64", save_exec(kNor<u64>)},
    {39, "s_xnor_saveexec_b64", save_exec(kXnor<u64>)},
    {42, "s_movrels_b32", kMoveRelative<u32, true>},
    {43, "s_movrels_b64", kMoveRelative<u64, true>},
    {44, "s_movreld_b32", kMoveRelative<u32, false>},
    {45, "s_movreld_b64", kMoveRelative<u64, false>},
    {48, "s_abs_i32", nonzero([](u32 a) { return magnitude(a); })},
    {51, "s_andn1_saveexec_b64", save_exec(kNotAnd)},
    {52, "s_orn1_saveexec_b64", save_exec([](u64 a, u64 b) { return ~a | b; })},
    {53, "s_andn1_wrexec_b64", write_exec(kNotAnd)},
    {54, "s_andn2_wrexec_b64", write_exec(kAndNot<u64>)},
};

constexpr Opcode kSopc[] = {
    {12, "s_bitcmp0_b32", test(kBitIs<u32, false>)},
    {13, "s_bitcmp1_b32", test(kBitIs<u32, true>)},
    {14, "s_bitcmp0_b64", test(kBitIs<u64, false>)},
    {15, "s_bitcmp1_b64", test(kBitIs<u64, true>)},
    {18, "s_cmp_eq_u64", test([](u64 a, u64 b) { return a == b; })},
    {19, "s_cmp_lg_u64", test([](u64 a, u64 b) { return a != b; })},
};

// The sources are the destination's old value and the constant, extended as its type says.
constexpr Opcode kSopk[] = {
    {0, "s_movk_i32", plain([](i32, i32 k) { return k; })},
    {1, "s_cmovk_i32", with_scc([](bool& scc, i32 old, i32 k) { return scc ? k : old; })},
    {14, "s_addk_i32", with_scc(kAddWithScc<i32>)},
    {15, "s_mulk_i32", plain([](u32 old, i32 k) { return old * static_cast<u32>(k); })},
};

/// SOPC and SOPK list the same comparisons in the same order, two opcodes apart.
template <class T>
void add_scalar_comparisons(OpcodeTable& table, u16 first, const std::string& suffix) {
  const std::pair<const char*, Semantics> relations[] = {
      {"eq", test([](T a, T b) { return a == b; })}, {"lg", test([](T a, T b) { return a != b; })},
      {"gt", test([](T a, T b) { return a > b; })},  {"ge", test([](T a, T b) { return a >= b; })},
      {"lt", test([](T a, T b) { return a < b; })},  {"le", test([](T a, T b) { return a <= b; })}};
  for (u16 number = first; const auto& [relation, semantics] : relations) {
    table.add(Family::kSopc, {number, "s_cmp_" + (relation + suffix), semantics});
    table.add(Family::kSopk,
              {static_cast<u16>(number + 2), "s_cmpk_" + (relation + suffix), semantics});
    ++number;
  }
}

}  // namespace

void add_scalar_alu(OpcodeTable& table) {
  table.add(Family::kSop2, kSop2);
  table.add(Family::kSop1, kSop1);
  table.add(Family::kSopc, kSopc);
  table.add(Family::kSopk, kSopk);
  add_scalar_comparisons<i32>(table, 0, "_i32");
  add_scalar_comparisons<u32>(table, 6, "_u32");
}

}  // namespace tenure::sim::gfx9
