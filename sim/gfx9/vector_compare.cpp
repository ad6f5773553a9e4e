// VOPC. The low bits of a comparison's number say which outcomes make it true, so that one
// handler serves all the comparisons of a type.

#include <fmt/core.h>

#include "sim/gfx9/lanewise.h"

namespace tenure::sim::gfx9 {
namespace {

enum Outcome { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

template <class T>
void compare(Wave& wave, const Instruction& instruction) {
  if (wave.exec() == 0)
    return execute_without_lanes(wave, instruction);
  LaneOperands operands(wave, instruction);
  const auto accepted = static_cast<uint8_t>(instruction.opcode->number);
  const Column<const u32> left = operands.sources[0];
  const Column<const u32> right = operands.sources[1];
  const int end = operands.end;
#pragma omp simd
  for (int lane = operands.first; lane < end; ++lane) {
    const T a = get<T>(left, lane);
    const T b = get<T>(right, lane);
    uint8_t outcome = (a < b) * kLess + (a == b) * kEqual + (a > b) * kGreater;
    if constexpr (is_float(kTypeOf<T>))
      outcome = outcome == 0 ? uint8_t{kUnordered} : outcome;
    operands.flags[lane] = (outcome & accepted) != 0;
  }
  operands.commit();
}

/// The bit of v_cmp_class's mask that stands for a number: two NaNs, then from -inf to +inf.
template <class T, unsigned kMantissaWidth>
unsigned class_of(T bits) {
  constexpr T kSign = T{1} << (kWidth<T> - 1);
  constexpr T kLeastNormal = T{1} << kMantissaWidth;
  constexpr T kInfinity = kSign - kLeastNormal;
  const T magnitude = bits & (kSign - 1);
  if (magnitude > kInfinity)
    return bit(bits, kMantissaWidth - 1);
  const unsigned rank = (magnitude != 0) + (magnitude >= kLeastNormal) + (magnitude == kInfinity);
  return (bits & kSign) != 0 ? 5 - rank : 6 + rank;
}

template <class T, unsigned kMantissaWidth>
void classify(Wave& wave, const Instruction& instruction) {
  if (wave.exec() == 0)
    return execute_without_lanes(wave, instruction);
  LaneOperands operands(wave, instruction);
  for (int lane = operands.first; lane < operands.end; ++lane)
    operands.flags[lane] = bit(get<u32>(operands.sources[1], lane),
                               class_of<T, kMantissaWidth>(get<T>(operands.sources[0], lane)));
  operands.commit();
}

/// Adds v_cmp_NAME and, `exec_distance` further on, v_cmpx_NAME.
void add_pair(OpcodeTable& table, u16 number, u16 exec_distance, std::string_view name,
              const Semantics& semantics) {
  table.add(Family::kVopc, {number, fmt::format("v_cmp_{}", name), semantics});
  table.add(Family::kVopc, {static_cast<u16>(number + exec_distance),
                            fmt::format("v_cmpx_{}", name), semantics, kWritesExec});
}

constexpr std::string_view kIntegerRelations[] = {"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};
constexpr std::string_view kFloatRelations[] = {"f",   "lt",  "eq",  "le",  "gt",  "lg",
                                                "ge",  "o",   "u",   "nge", "nlg", "ngt",
                                                "nle", "neq", "nlt", "tru"};

template <class T>
void add_comparisons(OpcodeTable& table, u16 number, std::string_view suffix) {
  std::span<const std::string_view> relations = kIntegerRelations;
  if (is_float(kTypeOf<T>))
    relations = kFloatRelations;
  for (const std::string_view relation : relations)
    add_pair(table, number++, 16, fmt::format("{}_{}", relation, suffix),
             {compare<T>, Type::kNone, true, {kTypeOf<T>, kTypeOf<T>}});
}

}  // namespace

void add_vector_compare(OpcodeTable& table) {
  // Single precision is read as bits, since denormals keep their class in every mode.
  add_pair(table, 16, 1, "class_f32", {classify<u32, 23>, {}, true, {Type::kU32, Type::kU32}});
  add_pair(table, 18, 1, "class_f64", {classify<u64, 52>, {}, true, {Type::kF64, Type::kU32}});
  add_pair(table, 20, 1, "class_f16", {classify<u16, 10>, {}, true, {Type::kF16, Type::kU32}});
  add_comparisons<f16>(table, 32, "f16");
  add_comparisons<f32>(table, 64, "f32");
  add_comparisons<f64>(table, 96, "f64");
  add_comparisons<i16>(table, 160, "i16");
  add_comparisons<u16>(table, 168, "u16");
  add_comparisons<i32>(table, 192, "i32");
  add_comparisons<u32>(table, 200, "u32");
  add_comparisons<i64>(table, 224, "i64");
  add_comparisons<u64>(table, 232, "u64");
}

}  // namespace tenure::sim::gfx9
