#pragma once

// Makes a vector opcode from a function of one lane's values. Everything that is not arithmetic
// (constants, modifiers, selects) is done once, in lanewise.cpp, so that each opcode compiles to
// one small loop over whole registers.

#include <bit>
#include <tuple>
#include <type_traits>
#include <utility>

#include "sim/gfx9/bits.h"
#include "sim/gfx9/wave.h"
#include "sim/lanes/lane_loops.h"

namespace tenure::sim::gfx9 {

/// The result of an opcode that also writes a lane mask.
template <class T>
struct Flagged {
  T value;
  bool flag;
};

/// Runs the instruction's LaneFunction, with any modifiers, in any mode.
void execute_lanewise(Wave& wave, const Instruction& instruction);
/// The same, or a quicker handler if the instruction allows.
Handler choose_lanewise(const Instruction& instruction);

/// The Handler of a body that has a Handler's signature.
template <class Body>
void execute_best(Wave& wave, const Instruction& instruction) {
  kForms<Body>.best()(wave, instruction);
}

void copy_lanes(const Lanes& from, Lanes& to, u64 lanes);

/// A scalar's or a constant's value, in every lane of one row or two.
template <class Host>
const Lanes* broadcast(u64 value, bool is_wide, u64 lanes, Lanes* rows) {
  Host::overwrite(rows[0], lanes, [&](size_t) { return static_cast<u32>(value); });
  if (is_wide)
    Host::overwrite(rows[1], lanes, [&](size_t) { return static_cast<u32>(value >> 32); });
  return rows;
}

/// Any source as registers, without its modifiers.
template <class Host>
const Lanes* source_rows(Wave& wave, const Instruction& instruction, int source, bool is_wide) {
  const Operand& operand = instruction.sources[source];
  if (operand.kind == Operand::Kind::kVector)
    return &wave.vectors[operand.index];
  if (const Lanes* const rows = instruction.constant_rows[source])
    return rows;
  return broadcast<Host>(wave.read<u64>(operand), is_wide, wave.exec(),
                         &wave.vectors[kFirstOperandCopy + 2 * source]);
}

/// One source as a T in each lane: a register, a pair of them, or the bits of a mask.
template <class Host, class T>
class Column {
 public:
  Column(const Lanes* rows, u64 mask, u64 lanes) : rows_(rows) {
    if constexpr (std::is_same_v<T, bool>) {
      Host::overwrite(words_, lanes, [](size_t) { return 0; });
      Host::assign(words_, lanes & mask, [](size_t) { return 1; });
    } else if constexpr (kIsInterleaved) {
#pragma GCC unroll 8
      for (size_t lane = 0; lane < kLanes; ++lane) {
        words_[2 * lane] = rows[0][lane];
        words_[2 * lane + 1] = rows[1][lane];
      }
    }
  }

  T operator[](size_t lane) const {
    if constexpr (std::is_same_v<T, bool>) {
      return words_[lane] != 0;
    } else if constexpr (kIsInterleaved) {
      return element<T>(words_.data(), lane);
    } else if constexpr (sizeof(T) == 8) {
      return std::bit_cast<T>(u64{rows_[1][lane]} << 32 | rows_[0][lane]);
    } else {
      return std::bit_cast<T>(static_cast<Bits<T>>(rows_[0][lane]));
    }
  }

 private:
  /// Vectors join the halves far quicker by shuffles than by shifts.
  static constexpr bool kIsInterleaved = sizeof(T) == 8 && Host::kHasVectors;

  const Lanes* rows_;
  LaneArray<u32, kIsInterleaved ? 2 * kLanes : kLanes> words_;
};

/// `compute(lane)` may read the registers that are written.
template <class Host, class Compute>
void put_lanes(Lanes* rows, u64 lanes, Compute compute) {
  using Word = Bits<decltype(compute(0))>;
  if constexpr (sizeof(Word) == 8 && !Host::kHasVectors) {
    for_each_lane(lanes, [&](unsigned lane) {
      const auto whole = std::bit_cast<u64>(compute(lane));
      rows[0][lane] = whole;
      rows[1][lane] = whole >> 32;
    });
  } else if constexpr (sizeof(Word) == 8) {
    LaneArray<u64, kLanes> whole;
    Host::overwrite(whole, lanes, [&](size_t lane) { return std::bit_cast<u64>(compute(lane)); });
    Lanes low;
    Lanes high;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLanes; ++lane) {
      low[lane] = element<u32>(&whole, 2 * lane);
      high[lane] = element<u32>(&whole, 2 * lane + 1);
    }
    Host::assign(rows[0], lanes, [&](size_t lane) { return low[lane]; });
    Host::assign(rows[1], lanes, [&](size_t lane) { return high[lane]; });
  } else {
    Host::assign(rows[0], lanes, [&](size_t lane) { return std::bit_cast<Word>(compute(lane)); });
  }
}

namespace detail {

template <class T>
inline constexpr bool kIsFlagged = false;
template <class T>
inline constexpr bool kIsFlagged<Flagged<T>> = true;

template <class F, class Signature = decltype(&F::operator())>
struct Apply;

/// The body of a LaneFunction.
template <class F, class R, class... A>
struct Apply<F, R (F::*)(A...) const> {
  static constexpr Semantics semantics(Forms<LaneFunction> compute) {
    Semantics semantics{
        execute_lanewise, {}, kIsFlagged<R> || std::is_same_v<R, bool>, {kTypeOf<A>...}};
    if constexpr (kIsFlagged<R>)
      semantics.result = kTypeOf<decltype(R::value)>;
    else if constexpr (!std::is_same_v<R, bool>)
      semantics.result = kTypeOf<R>;
    semantics.compute = semantics.compute_clamped = compute;
    return semantics;
  }

  template <class Host>
  static u64 run(Lanes* result, const Lanes* a, const Lanes* b, const Lanes* c, u64 mask,
                 u64 lanes) {
    const Lanes* const rows[] = {a, b, c, nullptr};
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return on_columns<Host>(result, lanes, Column<Host, A>(rows[kIndex], mask, lanes)...);
    }(std::index_sequence_for<A...>());
  }

  template <class Host>
  static u64 on_columns(Lanes* result, u64 lanes, const Column<Host, A>&... sources) {
    const auto compute = [&](size_t lane) { return F{}(sources[lane]...); };
    if constexpr (std::is_same_v<R, bool>) {
      return Host::template test<std::tuple_element_t<0, std::tuple<A...>>, kLanes>(lanes, compute);
    } else if constexpr (kIsFlagged<R>) {
      const u64 flags = Host::template test<decltype(R::value), kLanes>(
          lanes, [&](size_t lane) { return compute(lane).flag; });
      put_lanes<Host>(result, lanes, [&](size_t lane) { return compute(lane).value; });
      return flags;
    } else {
      put_lanes<Host>(result, lanes, compute);
      return 0;
    }
  }
};

template <class General, class IsUsual, class Quick>
struct ApplyMostly {
  template <class Host>
  static u64 run(Lanes* result, const Lanes* a, const Lanes* b, const Lanes* c, u64 mask,
                 u64 lanes) {
    u64 flags = 0;
    if constexpr (Host::kHasVectors) {
      const u64 usual = Apply<IsUsual>::template run<Host>(result, a, b, c, mask, lanes);
      flags = Apply<Quick>::template run<Host>(result, a, b, c, mask, usual);
      lanes &= ~usual;
    }
    return lanes == 0 ? flags
                      : flags | kForm<Portable, Apply<General>>(result, a, b, c, mask, lanes);
  }
};

}  // namespace detail

/// The signature of the lambda gives the operands' types; a `bool` is a lane of a mask.
template <class F>
constexpr Semantics lanewise(F) {
  using Body = detail::Apply<F>;
  return Body::semantics(Forms<LaneFunction>::only(Body::template run<Portable>));
}

/// The same for a common opcode, whose function suits the host's vectors.
template <class F>
constexpr Semantics vectorised(F) {
  return detail::Apply<F>::semantics(kForms<detail::Apply<F>>);
}

/// For one whose function does not, but is that of `Quick` in the lanes whose sources are usual.
template <class General, class IsUsual, class Quick>
constexpr Semantics mostly(General, IsUsual, Quick) {
  return detail::Apply<General>::semantics(kForms<detail::ApplyMostly<General, IsUsual, Quick>>);
}

}  // namespace tenure::sim::gfx9
