// Floating-point arithmetic. An approximate instruction gives the host's result, which is within
// the error that PTX allows but not bit for bit what hardware gives.

#include <cmath>

#include "sim/ptx/instructions/halves.h"

namespace tenure::sim::ptx {
namespace {

constexpr auto kAdd = [](auto a, auto b) { return a + b; };
constexpr auto kSubtract = [](auto a, auto b) { return a - b; };
constexpr auto kMultiply = [](auto a, auto b) { return a * b; };
constexpr auto kDivide = [](auto a, auto b) { return a / b; };
constexpr auto kFusedMultiplyAdd = [](auto a, auto b, auto c) { return std::fma(a, b, c); };
constexpr auto kAbsolute = [](auto a) { return std::fabs(a); };
constexpr auto kNegate = [](auto a) { return -a; };
constexpr auto kCopySign = [](auto sign, auto a) { return std::copysign(a, sign); };
constexpr auto kReciprocal = [](auto a) { return 1 / a; };
constexpr auto kSquareRoot = [](auto a) { return std::sqrt(a); };
constexpr auto kReciprocalRoot = [](auto a) -> decltype(a) { return 1 / std::sqrt(double{a}); };
constexpr auto kSine = [](auto a) { return std::sin(a); };
constexpr auto kCosine = [](auto a) { return std::cos(a); };
constexpr auto kLogarithm = [](auto a) { return std::log2(a); };
constexpr auto kPower = [](auto a) { return std::exp2(a); };
constexpr auto kTanh = [](auto a) { return std::tanh(a); };

// A NaN loses to a number, and -0 is less than +0.
constexpr auto kMinimum = [](auto a, auto b) {
  const bool is_negative = std::copysign(decltype(a){1}, a) < 0;
  return std::isnan(b) | (a < b) | ((a == b) & is_negative) ? a : b;
};
constexpr auto kMaximum = [](auto a, auto b) { return -kMinimum(-a, -b); };
constexpr auto kMinimumOrNan = [](auto a, auto b) {
  return std::isunordered(a, b) ? a + b : kMinimum(a, b);
};
constexpr auto kMaximumOrNan = [](auto a, auto b) { return -kMinimumOrNan(-a, -b); };

template <class T, size_t>
using Repeat = T;

/// The three ways to run one operation on so many sources.
template <const auto& kOperation, class Indices>
struct Ways;

template <const auto& kOperation, size_t... kIndex>
struct Ways<kOperation, std::index_sequence<kIndex...>> {
  template <class F>
  static F plain(Repeat<F, kIndex>... sources) {
    return kOperation(sources...);
  }

  template <class F>
  static F flushing(Repeat<F, kIndex>... sources) {
    return flush_subnormal(kOperation(flush_subnormal(sources)...));
  }

  [[gnu::noinline]] static uint32_t halves(Modes modes, Repeat<uint32_t, kIndex>... sources) {
    return on_halves(modes, kOperation, sources...);
  }
};

void run_rounded(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const RoundingScope scope(instruction.modes.rounding);
  instruction.inner(warp, instruction, lanes);
}

enum class Speed { kScalar, kVectors };

template <auto kFunction, Speed kSpeed>
Handler handler_of() {
  if constexpr (kSpeed == Speed::kVectors)
    return vectorised<kFunction>();
  else
    return kLanewise<kFunction>;
}

/// `handlers` are plain and flushing, for single and then for double precision.
void emit_arithmetic(Decoder& d, size_t sources, Handler halves, std::array<Handler, 4> handlers) {
  const Type type = d.take_type();
  d.take_float_modes();
  d.take_any({"approx", "full"});
  if (is_half(type)) {
    d.modes.relu = d.take("relu");
    d.emit_simple(halves, sources);
    return;
  }
  d.require(type == Type::kF32 || (type == Type::kF64 && !d.modes.saturate));
  Instruction& instruction =
      d.emit_simple(handlers[2 * (type == Type::kF64) + d.modes.flush], sources);
  if (d.modes.rounding != Rounding::kNearestEven)
    instruction.inner = std::exchange(instruction.run, run_rounded);
  if (const Slot result = instruction.operands[0]; d.modes.saturate)
    d.emit(vectorised<clamp_to_unit<float>>(), {result, result});
}

template <const auto& kOperation, size_t kSources, Speed kSpeed = Speed::kVectors>
void decode(Decoder& d) {
  using Way = Ways<kOperation, std::make_index_sequence<kSources>>;
  // In double precision, only approximations of one source flush.
  constexpr Speed kRareSpeed = kSources == 1 ? kSpeed : Speed::kScalar;
  emit_arithmetic(d, kSources, kLanewiseWithModes<Way::halves>,
                  {handler_of<Way::template plain<float>, kSpeed>(),
                   handler_of<Way::template flushing<float>, kSpeed>(),
                   handler_of<Way::template plain<double>, kSpeed>(),
                   handler_of<Way::template flushing<double>, kRareSpeed>()});
}

constexpr Opcode kFloatingOpcodes[] = {
    {"add", decode<kAdd, 2>},
    {"sub", decode<kSubtract, 2>},
    {"mul", decode<kMultiply, 2>},
    {"div", decode<kDivide, 2>},
    {"fma", decode<kFusedMultiplyAdd, 3>},
    {"mad", decode<kFusedMultiplyAdd, 3>},
    {"abs", decode<kAbsolute, 1>},
    {"neg", decode<kNegate, 1>},
    {"copysign", decode<kCopySign, 2>},
    {"min",
     [](Decoder& d) {
       (d.take("NaN") ? decode<kMinimumOrNan, 2, Speed::kScalar> : decode<kMinimum, 2>)(d);
     }},
    {"max",
     [](Decoder& d) {
       (d.take("NaN") ? decode<kMaximumOrNan, 2, Speed::kScalar> : decode<kMaximum, 2>)(d);
     }},
    {"rcp", decode<kReciprocal, 1>},
    {"sqrt", decode<kSquareRoot, 1>},
    {"rsqrt", decode<kReciprocalRoot, 1>},
    {"sin", decode<kSine, 1, Speed::kScalar>},
    {"cos", decode<kCosine, 1, Speed::kScalar>},
    {"lg2", decode<kLogarithm, 1, Speed::kScalar>},
    {"ex2", decode<kPower, 1, Speed::kScalar>},
    {"tanh", decode<kTanh, 1, Speed::kScalar>},
};

}  // namespace

std::span<const Opcode> floating_opcodes() { return kFloatingOpcodes; }

}  // namespace tenure::sim::ptx
