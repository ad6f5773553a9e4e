#pragma once

// Makes a vector opcode from a function of one lane's values. Everything that is not arithmetic
// (constants, modifiers, selects, EXEC) is done once, out of line, so that each opcode compiles to
// one small loop over plain arrays.

#include <bit>
#include <type_traits>
#include <utility>

#include "sim/gfx9/bits.h"
#include "sim/gfx9/wave.h"

namespace tenure::sim::gfx9 {

/// The result of an opcode that also writes a lane mask.
template <class T>
struct Flagged {
  T value;
  bool flag;
};

/// One operand in every lane. Only 64-bit types use `high`.
template <class Word>
struct Column {
  Word* low;
  Word* high;
};

/// The operands of one vector instruction while it executes. Only lanes in [first, end) are valid.
class LaneOperands {
 public:
  /// At least one lane is active.
  LaneOperands(Wave& wave, const Instruction& instruction);

  /// Moves the results to their registers.
  void commit();

  int first;
  int end;
  Column<const u32> sources[4];
  Column<u32> result;
  /// 0 or 1 for each lane.
  alignas(16) uint8_t flags[kLanes];

 private:
  unsigned register_index(const Operand& operand, unsigned position) const;
  bool flushes(Type type) const;
  void gather(int source, Type type);
  void swizzle_first_source();
  void modify_source(int source, Type type);
  void modify_result(Type type);

  Wave& wave_;
  const Instruction& instruction_;
  u64 active_;
  bool writes_in_place_ = false;
  Lanes source_copies_[4][2];
  Lanes result_copy_[2];
};

/// With no lane active, an instruction only clears the mask that it would have written.
void execute_without_lanes(Wave& wave, const Instruction& instruction);

template <class T>
[[gnu::always_inline]] inline T get(Column<const u32> column, int lane) {
  if constexpr (std::is_same_v<T, bool>)
    return column.low[lane] != 0;
  else if constexpr (sizeof(T) == 8)
    return std::bit_cast<T>(u64{column.high[lane]} << 32 | column.low[lane]);
  else
    return std::bit_cast<T>(static_cast<Bits<T>>(column.low[lane]));
}

template <class T>
[[gnu::always_inline]] inline void put(Column<u32> column, int lane, T value) {
  const auto bits = std::bit_cast<Bits<T>>(value);
  column.low[lane] = static_cast<u32>(bits);
  if constexpr (sizeof(T) == 8)
    column.high[lane] = bits >> 32;
}

namespace detail {

template <class T>
inline constexpr bool kIsFlagged = false;
template <class T>
inline constexpr bool kIsFlagged<Flagged<T>> = true;

template <class F, class R, class... A, size_t... I>
[[gnu::always_inline]] inline void for_each_lane(LaneOperands& operands,
                                                 std::index_sequence<I...>) {
  const Column<const u32> sources[] = {operands.sources[I]...};
  const Column<u32> result = operands.result;
  const int end = operands.end;
  // A destination may be a source too, but only lane for lane.
#pragma omp simd
  for (int lane = operands.first; lane < end; ++lane) {
    const R value = F{}(get<A>(sources[I], lane)...);
    if constexpr (kIsFlagged<R>) {
      put(result, lane, value.value);
      operands.flags[lane] = value.flag;
    } else {
      put(result, lane, value);
    }
  }
}

template <class F, class R, class... A>
void execute_lanewise(Wave& wave, const Instruction& instruction) {
  if (wave.exec() == 0)
    return execute_without_lanes(wave, instruction);
  LaneOperands operands(wave, instruction);
  for_each_lane<F, R, A...>(operands, std::index_sequence_for<A...>());
  operands.commit();
}

template <class F, class R, class... A>
constexpr Semantics deduce_lanewise(R (F::*)(A...) const) {
  if constexpr (kIsFlagged<R>)
    return {execute_lanewise<F, R, A...>, kTypeOf<decltype(R::value)>, true, {kTypeOf<A>...}};
  else
    return {execute_lanewise<F, R, A...>, kTypeOf<R>, false, {kTypeOf<A>...}};
}

}  // namespace detail

/// The signature of the lambda gives the operands' types; a `bool` is a lane of a mask.
template <class F>
constexpr Semantics lanewise(F) {
  return detail::deduce_lanewise(&F::operator());
}

}  // namespace tenure::sim::gfx9
