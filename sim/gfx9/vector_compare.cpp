// VOPC. The low bits of a comparison's number say which outcomes make it true, so that one
// handler serves all the comparisons of a type.

#include <fmt/core.h>

#include "sim/gfx9/lanewise.h"
#include "sim/lanes/comparisons.h"

namespace tenure::sim::gfx9 {
namespace {

template <class T>
struct Compare {
  template <class Host>
  static u64 run(Lanes*, const Lanes* a, const Lanes* b, const Lanes*, u64 outcomes, u64 lanes) {
    const Column<Host, T> left(a, 0, lanes);
    const Column<Host, T> right(b, 0, lanes);
    return compare_lanes<Host, kLanes>(outcomes, lanes, &left, &right,
                                       [](const auto* column, size_t lane) {
                                         // Sixteen bits are widened.
                                         if constexpr (std::is_same_v<T, f16>)
                                           return static_cast<f32>((*column)[lane]);
                                         else
                                           return +(*column)[lane];
                                       });
  }
};

/// Whether `classes` has the bit that stands for a number: two NaNs, then from -inf to +inf.
template <class T, unsigned kMantissaWidth>
constexpr auto kIsOfClass = [](T value, u32 classes) {
  using Word = Bits<T>;
  constexpr Word kSign = Word{1} << (kWidth<T> - 1);
  constexpr Word kLeastNormal = Word{1} << kMantissaWidth;
  constexpr Word kInfinity = kSign - kLeastNormal;
  const auto bits = std::bit_cast<Word>(value);
  const Word magnitude = bits & (kSign - 1);
  const Word rank = magnitude == kInfinity      ? 3
                    : magnitude >= kLeastNormal ? 2
                                                : std::min<Word>(magnitude, 1);
  const Word number = (bits & kSign) != 0 ? 5 - rank : 6 + rank;
  return (Word(classes) >> (magnitude > kInfinity ? bits >> (kMantissaWidth - 1) & 1 : number) &
          1) != 0;
};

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
  Forms<LaneFunction> compare = Forms<LaneFunction>::only(kForm<Portable, Compare<T>>);
  if constexpr (!std::is_same_v<T, f16>)
    compare = kForms<Compare<T>>;
  for (const std::string_view relation : relations)
    add_pair(table, number++, 16, fmt::format("{}_{}", relation, suffix),
             {execute_lanewise, Type::kNone, true, {kTypeOf<T>, kTypeOf<T>}, compare, compare});
}

}  // namespace

void add_vector_compare(OpcodeTable& table) {
  // Single precision is read as bits, since denormals keep their class in every mode.
  add_pair(table, 16, 1, "class_f32", vectorised(kIsOfClass<u32, 23>));
  add_pair(table, 18, 1, "class_f64", vectorised(kIsOfClass<f64, 52>));
  add_pair(table, 20, 1, "class_f16", lanewise(kIsOfClass<f16, 10>));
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
