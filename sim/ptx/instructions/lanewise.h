#pragma once

// Makes a Handler of a function on one lane's values.

#include <bit>
#include <type_traits>
#include <utility>

#include "sim/lanes/lane_loops.h"
#include "sim/ptx/decoder.h"
#include "sim/ptx/rows.h"
#include "sim/ptx/warp.h"

namespace tenure::sim::ptx {

template <class T>
T from_bits(uint64_t bits) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else
    return static_cast<T>(bits);
}

/// Signed values are extended, as PTX asks when the register is wider than the type.
template <class T>
uint64_t to_bits(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<uint32_t>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<uint64_t>(value);
  else
    return static_cast<uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
}

template <class T>
inline constexpr unsigned kBitsOf = 8 * sizeof(T);

namespace detail {

template <class Host, class... Sources, class Compute>
void apply(Warp& warp, const Instruction& instruction, LaneMask lanes, Compute compute) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    const Row* const sources[] = {&warp.row(instruction.operands[kIndex + 1])...};
    Host::assign(warp.row(instruction.operands[0]), lanes, [&](size_t lane) {
      return to_bits(compute(from_bits<Sources>((*sources[kIndex])[lane])...));
    });
  }(std::index_sequence_for<Sources...>());
}

template <auto kFunction>
struct Lanewise;

template <class Result, class... Sources, Result (*kFunction)(Sources...)>
struct Lanewise<kFunction> {
  template <class Host>
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    apply<Host, Sources...>(warp, instruction, lanes,
                            [](Sources... values) { return kFunction(values...); });
  }
};

template <auto kFunction>
struct LanewiseWithModes;

template <class Result, class... Sources, Result (*kFunction)(Modes, Sources...)>
struct LanewiseWithModes<kFunction> {
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    apply<Portable, Sources...>(warp, instruction, lanes, [&](Sources... values) {
      return kFunction(instruction.modes, values...);
    });
  }
};

template <auto kIsUsual, auto kQuick>
struct Mostly;

template <class... Sources, bool (*kIsUsual)(Sources...), auto kQuick>
struct Mostly<kIsUsual, kQuick> {
  template <class Host>
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    if constexpr (Host::kHasVectors) {
      const LaneMask usual = [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
        const Row* const sources[] = {&warp.row(instruction.operands[kIndex + 1])...};
        return Host::template test<std::common_type_t<Sources...>, kWarpSize>(
            lanes,
            [&](size_t lane) { return kIsUsual(from_bits<Sources>((*sources[kIndex])[lane])...); });
      }(std::index_sequence_for<Sources...>());
      Lanewise<kQuick>::template run<Host>(warp, instruction, usual);
      lanes &= ~usual;
    }
    if (lanes != 0)
      instruction.inner(warp, instruction, lanes);
  }
};

}  // namespace detail

/// The first operand becomes the function of the following ones.
template <auto kFunction>
inline constexpr Handler kLanewise = detail::Lanewise<kFunction>::template run<Portable>;
/// The same for a function that first takes the instruction's Modes.
template <auto kFunction>
inline constexpr Handler kLanewiseWithModes = detail::LanewiseWithModes<kFunction>::run;

/// kLanewise for a common instruction, whose function suits the host's vectors.
template <auto kFunction>
Handler vectorised() {
  return kForms<detail::Lanewise<kFunction>>.best();
}

/// Gives the lanes whose sources are usual to `kQuick`, which suits the host's vectors, and leaves
/// the rest to the instruction's own handler.
template <auto kIsUsual, auto kQuick>
void add_quick_way(Instruction& instruction) {
  instruction.inner =
      std::exchange(instruction.run, kForms<detail::Mostly<kIsUsual, kQuick>>.best());
}

/// Calls `choose` with a zero of the C++ type for an integer `type` of at least 16 bits.
template <class Choose>
Handler for_integer_type(const Decoder& decoder, Type type, Choose choose) {
  decoder.require(is_integer(type) && size_of(type) > 1);
  switch (size_of(type)) {
    case 2: return is_signed(type) ? choose(int16_t{}) : choose(uint16_t{});
    case 4: return is_signed(type) ? choose(int32_t{}) : choose(uint32_t{});
    default: return is_signed(type) ? choose(int64_t{}) : choose(uint64_t{});
  }
}

/// Readers truncate, so these serve every width.
inline uint64_t identity(uint64_t a) { return a; }
inline uint64_t wrapping_add(uint64_t a, uint64_t b) { return a + b; }

}  // namespace tenure::sim::ptx

// NOLINTBEGIN(bugprone-macro-parentheses): `function` names a template.
/// The handler for `function<T>`, where T stands for the integer type in the decoder's modes.
#define TENURE_PTX_INTEGER_HANDLER(decoder, function) \
  for_integer_type(decoder, (decoder).modes.type, []<class T>(T) { return kLanewise<function<T>>; })
/// The same, with the host's vectors.
#define TENURE_PTX_VECTOR_HANDLER(decoder, function) \
  for_integer_type(decoder, (decoder).modes.type,    \
                   []<class T>(T) { return vectorised<function<T>>(); })
// NOLINTEND(bugprone-macro-parentheses)

/// The decoder of an instruction that is `function<T>` of so many sources.
#define TENURE_PTX_TYPED(function, sources)                          \
  [](Decoder& d) {                                                   \
    d.take_type();                                                   \
    d.emit_simple(TENURE_PTX_INTEGER_HANDLER(d, function), sources); \
  }
