// VOP3P. Each opcode runs as plain instructions into spare registers, since its destination may
// be one of its sources.

#include "sim/gfx9/arithmetic.h"

namespace tenure::sim::gfx9 {
namespace {

/// Half of a register, or of a pair of registers.
Operand half_of(Operand whole, Type type, bool is_high) {
  if (is_16_bit(type)) {
    whole.select = is_high ? Select::kWord1 : Select::kWord0;
  } else if (is_high) {
    ++whole.index;
    whole.constant >>= 32;
  }
  return whole;
}

void execute_packed(Wave& wave, const Instruction& instruction) {
  const Semantics& semantics = instruction.opcode->semantics;
  const PackedModifiers& packed = instruction.packed;
  Instruction half = instruction;
  half.unused = Unused::kPreserve;
  for (const bool is_high : {false, true}) {
    for (int i = 0; i < 3; ++i) {
      half.sources[i] = half_of(instruction.sources[i], semantics.result,
                                bit(is_high ? packed.select_high : packed.select_low, i));
      half.sources[i].negate = bit(is_high ? packed.negate_high : packed.negate_low, i);
    }
    half.destination = half_of(Operand::vector(kFirstSpareRegister), semantics.result, is_high);
    execute_lanewise(wave, half);
  }
  for (unsigned i = 0; i < (is_16_bit(semantics.result) ? 1 : 2); ++i)
    copy_lanes(wave.vectors[kFirstSpareRegister + i],
               wave.vectors[instruction.destination.index + i], wave.exec());
}

template <class Host>
void put_pair(Wave& wave, const Instruction& instruction, const Lanes* halves) {
  for (int i = 0; i < 2; ++i)
    Host::assign(wave.vectors[instruction.destination.index + i], wave.exec(),
                 [&](size_t lane) { return halves[i][lane]; });
}

constexpr Semantics packed(Semantics half) {
  half.execute = execute_packed;
  return half;
}

/// Each half of the result comes from its own source, and OP_SEL chooses for both.
struct MovePair {
  template <class Host>
  static void run(Wave& wave, const Instruction& instruction) {
    Lanes halves[2];
    for (int i = 0; i < 2; ++i)
      Host::copy(&halves[i], source_rows<Host>(wave, instruction, i,
                                               true)[bit(instruction.packed.select_low, i)]);
    put_pair<Host>(wave, instruction, halves);
  }
};

/// In single precision, each half is a register as it stands, unless it is negated.
struct OnPairs {
  template <class Host>
  static void run(Wave& wave, const Instruction& instruction) {
    const PackedModifiers& packed = instruction.packed;
    if (!wave.is_in_plain_mode() || instruction.clamp)
      return execute_packed(wave, instruction);
    const u64 lanes = wave.exec();
    const int count = instruction.opcode->semantics.sources[2] == Type::kNone ? 2 : 3;
    const Lanes* pairs[3] = {};
    for (int i = 0; i < count; ++i)
      pairs[i] = source_rows<Host>(wave, instruction, i, true);
    Lanes halves[2];
    for (const bool is_high : {false, true}) {
      Lanes negated[3];
      const Lanes* sources[3] = {};
      for (int i = 0; i < count; ++i) {
        const Lanes& words = pairs[i][bit(is_high ? packed.select_high : packed.select_low, i)];
        sources[i] = &words;
        if (bit(is_high ? packed.negate_high : packed.negate_low, i)) {
          Host::overwrite(negated[i], lanes,
                          [&](size_t lane) { return words[lane] ^ 0x8000'0000; });
          sources[i] = &negated[i];
        }
      }
      instruction.compute(&halves[is_high], sources[0], sources[1], sources[2], 0, lanes);
    }
    put_pair<Host>(wave, instruction, halves);
  }
};

constexpr Semantics on_pairs(Semantics half) {
  half.execute = execute_best<OnPairs>;
  return half;
}

/// A single-precision FMA whose sources may be halves: OP_SEL_HI says which, NEG_HI means ABS.
template <Select kResult>
void fma_mixed(Wave& wave, const Instruction& instruction) {
  const PackedModifiers& packed = instruction.packed;
  Instruction plain = instruction;
  for (int i = 0; i < 3; ++i) {
    Operand& source = plain.sources[i];
    if (bit(packed.select_high, i)) {
      const Lanes words = wave.read_lanes(source);
      source = Operand::vector(kFirstSpareRegister + i);
      for (const int lane : ActiveLanes(wave.exec())) {
        const auto half = static_cast<u16>(words[lane] >> (bit(packed.select_low, i) ? 16 : 0));
        wave.vectors[source.index][lane] =
            std::bit_cast<u32>(static_cast<f32>(std::bit_cast<f16>(half)));
      }
    }
    source.negate = bit(packed.negate_low, i);
    source.absolute = bit(packed.negate_high, i);
  }
  plain.destination.select = kResult;
  plain.unused = Unused::kPreserve;
  execute_lanewise(wave, plain);
}

template <Select kResult>
constexpr Semantics mixed() {
  using Result = std::conditional_t<kResult == Select::kDword, f32, f16>;
  Semantics semantics =
      packed(lanewise([](f32 a, f32 b, f32 c) { return static_cast<Result>(std::fma(a, b, c)); }));
  semantics.execute = fma_mixed<kResult>;
  return semantics;
}

/// The dot product of the `kPart`-bit parts, which have T's signedness, added to the third source.
template <class T, unsigned kPart>
constexpr Semantics kDot = lanewise([](T a, T b, u32 sum) {
  for (unsigned first = 0; first < 32; first += kPart)
    sum += static_cast<u32>(extract(a, first, kPart) * extract(b, first, kPart));
  return sum;
});

constexpr Opcode kVop3p[] = {
    {0, "v_pk_mad_i16", packed(lanewise(kMultiplyAdd16))},
    {1, "v_pk_mul_lo_u16", packed(lanewise(kMultiply16))},
    {2, "v_pk_add_i16", packed(kIntegerAdd<i16>), kSaturates},
    {3, "v_pk_sub_i16", packed(kIntegerSubtract<i16>), kSaturates},
    {4, "v_pk_lshlrev_b16", packed(lanewise(kShiftLeft<u16>))},
    {5, "v_pk_lshrrev_b16", packed(lanewise(kShiftRight<u16>))},
    {6, "v_pk_ashrrev_i16", packed(lanewise(kShiftRight<i16>))},
    {7, "v_pk_max_i16", packed(lanewise(kMax<i16>))},
    {8, "v_pk_min_i16", packed(lanewise(kMin<i16>))},
    {9, "v_pk_mad_u16", packed(lanewise(kMultiplyAdd16))},
    {10, "v_pk_add_u16", packed(kIntegerAdd<u16>), kSaturates},
    {11, "v_pk_sub_u16", packed(kIntegerSubtract<u16>), kSaturates},
    {12, "v_pk_max_u16", packed(lanewise(kMax<u16>))},
    {13, "v_pk_min_u16", packed(lanewise(kMin<u16>))},
    {14, "v_pk_fma_f16", packed(lanewise(kFma<f16>))},
    {15, "v_pk_add_f16", packed(lanewise(kAdd<f16>))},
    {16, "v_pk_mul_f16", packed(lanewise(kMultiply<f16>))},
    {17, "v_pk_min_f16", packed(lanewise(kFloatMin<f16>))},
    {18, "v_pk_max_f16", packed(lanewise(kFloatMax<f16>))},
    {32, "v_fma_mix_f32", mixed<Select::kDword>()},
    {33, "v_fma_mixlo_f16", mixed<Select::kWord0>()},
    {34, "v_fma_mixhi_f16", mixed<Select::kWord1>()},
    {38, "v_dot2_i32_i16", kDot<i32, 16>},
    {39, "v_dot2_u32_u16", kDot<u32, 16>},
    {40, "v_dot4_i32_i8", kDot<i32, 8>},
    {41, "v_dot4_u32_u8", kDot<u32, 8>},
    {42, "v_dot8_i32_i4", kDot<i32, 4>},
    {43, "v_dot8_u32_u4", kDot<u32, 4>},
    {48, "v_pk_fma_f32", on_pairs(vectorised(kFma<f32>)), kFromGfx90a | kTakesPairs},
    {49, "v_pk_mul_f32", on_pairs(vectorised(kMultiply<f32>)), kFromGfx90a | kTakesPairs},
    {50, "v_pk_add_f32", on_pairs(vectorised(kAdd<f32>)), kFromGfx90a | kTakesPairs},
    {51,
     "v_pk_mov_b32",
     {execute_best<MovePair>, Type::kU64, false, {Type::kU32, Type::kU32}},
     kFromGfx90a},
};

constexpr Opcode kAccumulatingDots[] = {
    {56, "v_dot2c_i32_i16", kDot<i32, 16>, kFromGfx90a | kAccumulates},
    {57, "v_dot4c_i32_i8", kDot<i32, 8>, kFromGfx90a | kAccumulates},
    {58, "v_dot8c_i32_i4", kDot<i32, 4>, kFromGfx90a | kAccumulates},
};

}  // namespace

void add_vector_packed(OpcodeTable& table) {
  table.add(Family::kVop3p, kVop3p);
  table.add(Family::kVop2, kAccumulatingDots);
}

}  // namespace tenure::sim::gfx9
