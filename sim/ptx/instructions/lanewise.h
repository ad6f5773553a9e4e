#pragma once

// Makes a Handler of a function on one lane's values.

#include <bit>
#include <type_traits>
#include <utility>

#include "sim/ptx/decoder.h"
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

template <class... Sources, class Compute, size_t... kIndex>
[[gnu::always_inline]] inline void apply(Warp& warp, const Instruction& instruction, LaneMask lanes,
                                         Compute compute, std::index_sequence<kIndex...>) {
  Row& result = warp.row(instruction.operands[0]);
  const Row* const sources[] = {&warp.row(instruction.operands[kIndex + 1])...};
  const auto one_lane = [&](unsigned lane) {
    result[lane] = to_bits(compute(from_bits<Sources>((*sources[kIndex])[lane])...));
  };
  if (lanes != kAllLanes)
    return for_each_lane(lanes, one_lane);
  // Two rows are the same or apart, so the loop may be vectorised.
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    one_lane(lane);
}

template <auto kFunction>
struct Lanewise;

template <class Result, class... Sources, Result (*kFunction)(Sources...)>
struct Lanewise<kFunction> {
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    apply<Sources...>(
        warp, instruction, lanes, [](Sources... values) { return kFunction(values...); },
        std::index_sequence_for<Sources...>());
  }
};

template <auto kFunction>
struct LanewiseWithModes;

template <class Result, class... Sources, Result (*kFunction)(Modes, Sources...)>
struct LanewiseWithModes<kFunction> {
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    apply<Sources...>(
        warp, instruction, lanes,
        [modes = instruction.modes](Sources... values) { return kFunction(modes, values...); },
        std::index_sequence_for<Sources...>());
  }
};

}  // namespace detail

/// The first operand becomes the function of the following ones.
template <auto kFunction>
inline constexpr Handler kLanewise = detail::Lanewise<kFunction>::run;
/// The same for a function that first takes the instruction's Modes.
template <auto kFunction>
inline constexpr Handler kLanewiseWithModes = detail::LanewiseWithModes<kFunction>::run;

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
// NOLINTEND(bugprone-macro-parentheses)

/// The decoder of an instruction that is `function<T>` of so many sources.
#define TENURE_PTX_TYPED(function, sources)                          \
  [](Decoder& d) {                                                   \
    d.take_type();                                                   \
    d.emit_simple(TENURE_PTX_INTEGER_HANDLER(d, function), sources); \
  }
