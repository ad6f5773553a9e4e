// Moves, and conversions between types and between address spaces.

#include <algorithm>

#include "sim/ptx/addresses.h"
#include "sim/ptx/block.h"
#include "sim/ptx/function_builder.h"
#include "sim/ptx/instructions/halves.h"

namespace tenure::sim::ptx {
namespace {

using Kind = syntax::Operand::Kind;

// Moves.

void move_predicate(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  warp.set_predicate(instruction.operands[0], lanes, warp.predicate(instruction.operands[1]));
}

/// Operands: the whole, and then its parts from the lowest.
template <bool kPacks>
void move_parts(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const unsigned count = instruction.modes.elements;
  const unsigned bits = 8 * size_of(instruction.modes.type) / count;
  Row& whole = warp.row(instruction.operands[0]);
  for_each_lane(lanes, [&](unsigned lane) {
    uint64_t value = kPacks ? 0 : whole[lane];
    for (unsigned i = 0; i < count; ++i) {
      uint64_t& part = warp.row(instruction.operands[i + 1])[lane];
      if constexpr (kPacks)
        value |= (part & ((uint64_t{1} << bits) - 1)) << i * bits;
      else
        part = value >> i * bits;
    }
    if constexpr (kPacks)
      whole[lane] = value;
  });
}

// The usual case, with which libraries take doubles apart.
uint64_t join_words(uint64_t low, uint64_t high) { return high << 32 | (low & UINT32_MAX); }
struct SplitWords {
  template <class Host>
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    const Row whole = warp.row(instruction.operands[0]);
    Host::assign(warp.row(instruction.operands[1]), lanes,
                 [&](size_t lane) { return whole[lane]; });
    Host::assign(warp.row(instruction.operands[2]), lanes,
                 [&](size_t lane) { return whole[lane] >> 32; });
  }
};

void decode_move_parts(Decoder& d, bool packs) {
  const Type type = d.modes.type;
  const std::vector<syntax::Operand>& parts = d.operand(packs ? 1 : 0).parts;
  d.require((parts.size() == 2 || parts.size() == 4) && parts.size() <= size_of(type));
  d.modes.elements = parts.size();
  if (parts.size() == 2 && size_of(type) == 8) {
    if (packs)
      d.emit(vectorised<join_words>(),
             {d.destination(0, type), d.source(parts[0], type), d.source(parts[1], type)});
    else
      d.emit(kForms<SplitWords>.best(),
             {d.source(1, type), d.destination(parts[0], type), d.destination(parts[1], type)});
    return;
  }
  Instruction& instruction = packs ? d.emit(move_parts<true>, {d.destination(0, type)})
                                   : d.emit(move_parts<false>, {d.source(1, type)});
  for (size_t i = 0; i < parts.size(); ++i)
    instruction.operands[i + 1] = packs ? d.source(parts[i], type) : d.destination(parts[i], type);
}

/// The offset is a shift, for the registers that hold the high word.
template <bool kCountsCycles>
void read_timer(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const uint64_t now = kCountsCycles ? warp.block().read_clock() : nanoseconds_now();
  Row& result = warp.row(instruction.operands[0]);
  for_each_lane(lanes, [&](unsigned lane) { result[lane] = now >> instruction.offset; });
  warp.note_poll();
}

/// Emits the second operand plus `addend`. It may be the address of any variable.
void emit_move(Decoder& d, uint64_t addend) {
  const Type type = d.modes.type;
  const syntax::Operand& from = d.operand(1);
  const Value value = from.kind == Kind::kName ? d.builder().resolve(from.name) : Value{};
  const bool is_in_frame = value.space == Space::kLocal;
  const Slot source = is_in_frame ? value.slot : d.source(from, type);
  if (is_in_frame)
    addend += value.offset + from.number.bits;
  if (addend == 0)
    d.emit(vectorised<identity>(), {d.destination(0, type), source});
  else
    d.emit(vectorised<wrapping_add>(), {d.destination(0, type), source, d.constant(addend)});
}

/// Operands: two results, and their two sources, which may be the same registers crosswise.
void move_pair(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    const auto operand = [&](int index) -> uint64_t& {
      return warp.row(instruction.operands[index])[lane];
    };
    std::tie(operand(0), operand(1)) = std::pair(operand(2), operand(3));
  });
}

void decode_move(Decoder& d) {
  const Type type = d.take_type();
  d.expect_operands(2);
  if (d.has("v2")) {
    d.take_elements();
    const std::vector<Slot> to = d.elements(0, type, Decoder::Use::kWrite);
    const std::vector<Slot> from = d.elements(1, type, Decoder::Use::kRead);
    d.require(to.size() == 2);
    d.emit(move_pair, {to[0], to[1], from[0], from[1]});
    return;
  }
  const std::string_view name = d.operand(1).name;
  const int shift = name.ends_with("_hi") ? 32 : 0;
  if (type == Type::kPred)
    d.emit_simple(move_predicate, 1);
  else if (d.operand(0).kind == Kind::kVector || d.operand(1).kind == Kind::kVector)
    decode_move_parts(d, d.operand(1).kind == Kind::kVector);
  else if (name == "%clock" || name == "%clock64" || name == "%clock_hi")
    d.emit(read_timer<true>, {d.destination(0, type)}, shift);
  else if (name == "%globaltimer" || name == "%globaltimer_lo" || name == "%globaltimer_hi")
    d.emit(read_timer<false>, {d.destination(0, type)}, shift);
  else
    emit_move(d, 0);
}

// Address spaces.

void decode_convert_address(Decoder& d) {
  const bool leaves_generic = d.take("to");
  const Space space = d.take_space();
  d.require(space != Space::kGeneric && d.take_type() == Type::kU64);
  d.expect_operands(2);
  emit_move(d, leaves_generic ? -window_base(space) : window_base(space));
}

void test_space(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const Space wanted = instruction.modes.space;
  const Row& addresses = warp.row(instruction.operands[1]);
  LaneMask result = 0;
  for_each_lane(lanes, [&](unsigned lane) {
    Space space = Space::kGlobal;
    for (const Space windowed : {Space::kShared, Space::kLocal, Space::kParam})
      if (is_in_window(addresses[lane], windowed))
        space = windowed;
    if (wanted == Space::kConst)
      if (const AllocationPtr found = warp.block().memory().find(addresses[lane]))
        space = found->writable ? Space::kGlobal : Space::kConst;
    result |= LaneMask{space == wanted} << lane;
  });
  warp.set_predicate(instruction.operands[0], lanes, result);
}

void decode_test_space(Decoder& d) {
  d.modes.space = d.take_space();
  d.require(d.modes.space != Space::kGeneric);
  d.expect_operands(2);
  d.emit(test_space, {d.destination(0, Type::kPred), d.source(1, Type::kU64)});
}

// Types.

template <class T>
T extend_as(T value) {
  return value;
}

uint64_t extend(Type type, uint64_t bits) {
  const unsigned unused = 64 - 8 * size_of(type);
  return is_signed(type) ? static_cast<int64_t>(bits << unused) >> unused
                         : bits << unused >> unused;
}

uint64_t clamp_to(Type type, __int128_t value) {
  const __int128_t end = __int128_t{1} << (8 * size_of(type) - is_signed(type));
  return std::clamp<__int128_t>(value, is_signed(type) ? -end : 0, end - 1);
}

uint64_t integer_to_integer(Modes modes, uint64_t bits) {
  bits = extend(modes.source_type, bits);
  if (!modes.saturate)
    return extend(modes.type, bits);
  return clamp_to(modes.type,
                  is_signed(modes.source_type) ? __int128_t{static_cast<int64_t>(bits)} : bits);
}

/// Rounds a double or a 64-bit integer to the floating type of the modes, once.
template <class T>
uint64_t round_to_float(Modes modes, T value) {
  constexpr auto kToDouble = [](T exact) { return static_cast<double>(exact); };
  if (modes.saturate)
    value = clamp_to_unit(value);
  if (modes.type == Type::kF64)
    return to_bits(rounded(modes.rounding, kToDouble, value));
  if (modes.type != Type::kF32)
    return narrow_to_half(modes.type, rounded_to_odd(kToDouble, value), modes.rounding);
  const float result =
      rounded(modes.rounding, [](T exact) { return static_cast<float>(exact); }, value);
  return to_bits(modes.flush ? flush_subnormal(result) : result);
}

uint64_t integer_to_float(Modes modes, uint64_t bits) {
  bits = extend(modes.source_type, bits);
  return is_signed(modes.source_type) ? round_to_float(modes, static_cast<int64_t>(bits))
                                      : round_to_float(modes, bits);
}

double read_float(Modes modes, uint64_t bits) {
  return widen(modes.source_type, bits, modes.flush && modes.source_type == Type::kF32);
}

uint64_t float_to_integer(Modes modes, uint64_t bits) {
  const double value = round_to_integral(read_float(modes, bits), modes.rounding);
  // PTX: NaN gives the top bit alone if either type has 64 bits, and else zero.
  if (std::isnan(value) && (size_of(modes.type) == 8 || modes.source_type == Type::kF64))
    return extend(modes.type, uint64_t{1} << (8 * size_of(modes.type) - 1));
  return clamp_to(modes.type, is_signed(modes.type)
                                  ? __int128_t{saturate_to_integer<int64_t>(value)}
                                  : saturate_to_integer<uint64_t>(value));
}

/// The variant is 1 to round to an integral value.
uint64_t float_to_float(Modes modes, uint64_t bits) {
  double value = read_float(modes, bits);
  if (modes.variant != 0)
    value = round_to_integral(value, modes.rounding);
  return round_to_float(modes, modes.relu && value < 0 ? 0 : value);
}

uint64_t floats_to_pair(Modes modes, uint64_t high, uint64_t low) {
  return float_to_float(modes, high) << 16 | float_to_float(modes, low);
}

Handler choose_integer_conversion(const Decoder& d) {
  const Type to = d.modes.type;
  const Type from = d.modes.source_type;
  // The usual ones only extend the narrower of the two types.
  const Type narrower = size_of(to) <= size_of(from) ? to : from;
  if (d.modes.saturate || (is_signed(narrower) && !is_signed(to) && size_of(to) < 8))
    return kLanewiseWithModes<integer_to_integer>;
  if (size_of(narrower) == 1)
    return is_signed(narrower) ? vectorised<extend_as<int8_t>>() : vectorised<extend_as<uint8_t>>();
  return for_integer_type(d, narrower, []<class T>(T) { return vectorised<extend_as<T>>(); });
}

// The conversions that the host has vectors for.

template <class To, class From>
To convert(From value) {
  return static_cast<To>(value);
}

template <class F, Rounding kRounding>
F to_integral(F value) {
  return round_to_integral(value, kRounding);
}

template <class I, class F>
bool is_in_range(F value) {
  return (value > static_cast<F>(std::numeric_limits<I>::min()) - 1) &
         (value < static_cast<F>(std::numeric_limits<I>::max()));
}

template <class F>
Handler rounding_to_integral(Rounding rounding) {
  const Handler handlers[] = {vectorised<to_integral<F, Rounding::kNearestEven>>(),
                              vectorised<to_integral<F, Rounding::kUp>>(),
                              vectorised<to_integral<F, Rounding::kDown>>(),
                              vectorised<to_integral<F, Rounding::kTowardZero>>()};
  return handlers[static_cast<size_t>(rounding)];
}

/// Calls `use` with a zero of the C++ type for `type`, if it is one of those that are listed.
template <class... T, class Use>
void if_one_of(Type type, Use use) {
  const auto matches = [&]<class U>(U) {
    return size_of(type) == sizeof(U) &&
           (std::is_integral_v<U> ? is_integer(type) && is_signed(type) == std::is_signed_v<U>
                                  : type == Type::kF32 || type == Type::kF64);
  };
  ((matches(T{}) ? use(T{}) : void()), ...);
}

void use_vectors(Decoder& d, Instruction& instruction) {
  const Modes modes = d.modes;
  const bool is_integral = modes.variant != 0;
  if (modes.saturate)
    return;
  if_one_of<float, double>(modes.type, [&]<class F>(F) {
    if (is_integral && modes.source_type == modes.type && !modes.flush)
      instruction.run = rounding_to_integral<F>(modes.rounding);
    else if (!is_integral && modes.rounding == Rounding::kNearestEven &&
             (!modes.flush || is_integer(modes.source_type)))
      if_one_of<int32_t, uint32_t, int64_t, uint64_t, float, double>(
          modes.source_type, [&]<class T>(T) { instruction.run = vectorised<convert<F, T>>(); });
  });
  if_one_of<float, double>(modes.source_type, [&]<class F>(F) {
    if_one_of<int32_t, uint32_t, int64_t>(modes.type, [&]<class I>(I) {
      if (modes.rounding != Rounding::kTowardZero && modes.flush)
        return;
      Instruction* truncation = &instruction;
      if (modes.rounding != Rounding::kTowardZero) {
        const Slot result = std::exchange(instruction.operands[0], kScratchSlot);
        const Handler general =
            std::exchange(instruction.run, rounding_to_integral<F>(modes.rounding));
        truncation = &d.emit(general, {result, kScratchSlot});
      }
      add_quick_way<is_in_range<I, F>, convert<I, F>>(*truncation);
    });
  });
}

void decode_convert(Decoder& d) {
  const Type to = d.take_type();
  const Type from = d.modes.source_type = d.next_type();
  d.require(to != Type::kPred && from != Type::kPred && !is_pair(from));
  d.take_float_modes();
  if (const std::optional<uint8_t> integral = d.take_any({"rni", "rpi", "rmi", "rzi"})) {
    d.modes.rounding = static_cast<Rounding>(*integral);
    d.modes.variant = 1;
  }
  d.modes.relu = is_half(to) && is_float(from) && d.take("relu");

  d.expect_operands(is_pair(to) ? 3 : 2);
  d.computes = is_float(to) || is_float(from);
  if (is_pair(to)) {
    d.require(from == Type::kF32);
    d.emit(kLanewiseWithModes<floats_to_pair>,
           {d.destination(0, to), d.source(1, from), d.source(2, from)});
    return;
  }
  Handler handler = nullptr;
  if (is_float(from))
    handler =
        is_float(to) ? kLanewiseWithModes<float_to_float> : kLanewiseWithModes<float_to_integer>;
  else
    handler = is_float(to) ? kLanewiseWithModes<integer_to_float> : choose_integer_conversion(d);
  use_vectors(d, d.emit(handler, {d.destination(0, to), d.source(1, from)}));
}

constexpr Opcode kConvertOpcodes[] = {
    {"mov", decode_move},
    {"cvt", decode_convert},
    {"cvta", decode_convert_address},
    {"isspacep", decode_test_space},
};

}  // namespace

std::span<const Opcode> convert_opcodes() { return kConvertOpcodes; }

}  // namespace tenure::sim::ptx
