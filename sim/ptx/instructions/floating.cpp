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
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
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
struct Forms;

template <const auto& kOperation, size_t... kIndex>
struct Forms<kOperation, std::index_sequence<kIndex...>> {
  template <class F>
  static F plain(Repeat<F, kIndex>... sources) {
    return kOperation(sources...);
  }

  template <class F>
  [[gnu::noinline]] static F modified(Modes modes, Repeat<F, kIndex>... sources) {
    const auto flush = [&](F value) { return modes.flush ? flush_subnormal(value) : value; };
    const F result = flush(rounded(modes.rounding, kOperation, flush(sources)...));
    return modes.saturate ? clamp_to_unit(result) : result;
  }

  [[gnu::noinline]] static uint32_t halves(Modes modes, Repeat<uint32_t, kIndex>... sources) {
    return on_halves(modes, kOperation, sources...);
  }

  template <class F>
  static Handler choose(Modes modes) {
    if (modes.flush || modes.saturate || modes.rounding != Rounding::kNearestEven)
      return kLanewiseWithModes<modified<F>>;
    return kLanewise<plain<F>>;
  }
};

template <const auto& kOperation, size_t kSources>
void decode(Decoder& d) {
  using Form = Forms<kOperation, std::make_index_sequence<kSources>>;
  const Type type = d.take_type();
  d.take_float_modes();
  d.take_any({"approx", "full"});
  if (is_half(type)) {
    d.modes.relu = d.take("relu");
    d.emit_simple(kLanewiseWithModes<Form::halves>, kSources);
  } else if (type == Type::kF32) {
    d.emit_simple(Form::template choose<float>(d.modes), kSources);
  } else {
    d.require(type == Type::kF64);
    d.emit_simple(Form::template choose<double>(d.modes), kSources);
  }
}

constexpr Opcode kOpcodes[] = {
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
     [](Decoder& d) { (d.take("NaN") ? decode<kMinimumOrNan, 2> : decode<kMinimum, 2>)(d); }},
    {"max",
     [](Decoder& d) { (d.take("NaN") ? decode<kMaximumOrNan, 2> : decode<kMaximum, 2>)(d); }},
    {"rcp", decode<kReciprocal, 1>},
    {"sqrt", decode<kSquareRoot, 1>},
    {"rsqrt", decode<kReciprocalRoot, 1>},
    {"sin", decode<kSine, 1>},
    {"cos", decode<kCosine, 1>},
    {"lg2", decode<kLogarithm, 1>},
    {"ex2", decode<kPower, 1>},
    {"tanh", decode<kTanh, 1>},
};

}  // namespace

std::span<const Opcode> floating_opcodes() { return kOpcodes; }

}  // namespace tenure::sim::ptx
