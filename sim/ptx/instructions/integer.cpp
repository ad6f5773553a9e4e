// Integer arithmetic, with the carry chain.

#include <algorithm>

#include "sim/ptx/instructions/lanewise.h"

namespace tenure::sim::ptx {
namespace {

/// Holds any product of two T.
template <class T>
using Wide = std::conditional_t<sizeof(T) == 8,
                                std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
                                std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

uint64_t subtract(uint64_t a, uint64_t b) { return a - b; }
uint64_t negate(uint64_t a) { return -a; }
uint64_t multiply_low(uint64_t a, uint64_t b) { return a * b; }
uint64_t multiply_add_low(uint64_t a, uint64_t b, uint64_t c) { return a * b + c; }

int32_t clamp_to_s32(int64_t value) { return std::clamp<int64_t>(value, INT32_MIN, INT32_MAX); }
int32_t add_saturating(int32_t a, int32_t b) { return clamp_to_s32(int64_t{a} + b); }
int32_t subtract_saturating(int32_t a, int32_t b) { return clamp_to_s32(int64_t{a} - b); }

template <class T>
uint64_t multiply_wide(T a, T b) {
  return static_cast<Wide<T>>(a) * b;
}
template <class T>
T multiply_high(T a, T b) {
  return static_cast<Wide<T>>(a) * b >> kBitsOf<T>;
}
/// The variant is 1 for the high 32 of the 48 bits.
uint64_t multiply_24(Modes modes, uint64_t a, uint64_t b) {
  const auto extend = [&](uint64_t value) -> int64_t {
    return is_signed(modes.type) ? static_cast<int64_t>(value << 40) >> 40
                                 : static_cast<int64_t>(value & 0xFFFFFF);
  };
  return extend(a) * extend(b) >> 16 * modes.variant;
}

// PTX leaves a division by zero to the machine, and does not trap.
template <class T>
T divide(T a, T b) {
  if (b == 0)
    return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? negate(a) : a / b;
}
template <class T>
T remainder(T a, T b) {
  return a - multiply_low(divide(a, b), b);
}

/// Hosts have no vectors of integer division, but a double holds a quotient of small ones exactly
/// enough. Their signedness makes no difference.
template <class T>
bool are_small(T a, T b) {
  return ((a | b) <= INT32_MAX) & (b != 0);
}
template <bool kGivesRemainder>
uint32_t divide_small(int32_t a, int32_t b) {
  const auto quotient = static_cast<uint32_t>(static_cast<int32_t>(static_cast<double>(a) / b));
  return kGivesRemainder ? a - quotient * b : quotient;
}

template <class T>
T absolute(T a) {
  return a > 0 ? a : negate(a);
}
template <class T>
T minimum(T a, T b) {
  return std::min(a, b);
}
template <class T>
T maximum(T a, T b) {
  return std::max(a, b);
}
template <class T>
uint64_t add_distance(T a, T b, uint64_t c) {
  return c + subtract(std::max(a, b), std::min(a, b));
}

/// dp4a and dp2a. The variant is the first byte of `b` that counts.
uint32_t dot_product(Modes modes, uint32_t a, uint32_t b, uint32_t sum) {
  const auto part = [](uint32_t word, unsigned index, unsigned bits, Type type) -> uint32_t {
    const uint32_t top = word << (32 - bits * (index + 1));
    return is_signed(type) ? static_cast<int32_t>(top) >> (32 - bits) : top >> (32 - bits);
  };
  for (unsigned i = 0; i < modes.elements; ++i)
    sum += part(a, i, 32 / modes.elements, modes.type) *
           part(b, i + modes.variant, 8, modes.source_type);
  return sum;
}

/// Operands: result, a, b, carry in, carry out. For a subtraction the carry is a borrow.
template <class T, bool kSubtracts>
void with_carry(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const auto operand = [&](int index) -> Row& { return warp.row(instruction.operands[index]); };
  for_each_lane(lanes, [&](unsigned lane) {
    const Wide<T> a = static_cast<T>(operand(1)[lane]);
    const Wide<T> b = Wide<T>{static_cast<T>(operand(2)[lane])} + (operand(3)[lane] & 1);
    const Wide<T> result = kSubtracts ? a - b : a + b;
    operand(0)[lane] = static_cast<T>(result);
    operand(4)[lane] = result >> kBitsOf<T> & 1;
  });
}

Type take_integer_type(Decoder& d) {
  const Type type = d.take_type();
  d.require(is_integer(type) && size_of(type) > 1);
  return type;
}

/// Emits a + b or a - b into the first operand, with the carry and saturation that are asked for.
template <bool kSubtracts>
void emit_sum(Decoder& d, Slot a, Slot b, bool reads_carry) {
  const Type type = d.modes.type;
  const Slot result = d.destination(0, type);
  if (const bool writes_carry = d.take("cc"); writes_carry || reads_carry) {
    d.require(size_of(type) >= 4);
    d.emit(size_of(type) == 4 ? with_carry<uint32_t, kSubtracts> : with_carry<uint64_t, kSubtracts>,
           {result, a, b, reads_carry ? kCarrySlot : d.constant(0),
            writes_carry ? kCarrySlot : kDiscardSlot});
  } else if (type == Type::kS32 && d.take("sat")) {
    d.emit(kLanewise < kSubtracts ? subtract_saturating : add_saturating >, {result, a, b});
  } else {
    d.emit(kSubtracts ? vectorised<subtract>() : vectorised<wrapping_add>(), {result, a, b});
  }
}

template <bool kSubtracts, bool kReadsCarry>
void decode_sum(Decoder& d) {
  const Type type = take_integer_type(d);
  d.expect_operands(3);
  emit_sum<kSubtracts>(d, d.source(1, type), d.source(2, type), kReadsCarry);
}

Handler take_product(Decoder& d) {
  const Type type = take_integer_type(d);
  if (d.take("lo"))
    return vectorised<multiply_low>();
  if (d.take("hi"))
    return TENURE_PTX_VECTOR_HANDLER(d, multiply_high);
  d.require(d.take("wide") && size_of(type) < 8);
  return TENURE_PTX_VECTOR_HANDLER(d, multiply_wide);
}

Handler take_product_24(Decoder& d) {
  d.require(size_of(take_integer_type(d)) == 4);
  d.modes.variant = d.take_required({"lo", "hi"});
  return kLanewiseWithModes<multiply_24>;
}

template <Handler (*kTakeProduct)(Decoder&), bool kReadsCarry>
void decode_multiply_add(Decoder& d) {
  const Handler product = kTakeProduct(d);
  const Type type = d.modes.type;
  d.expect_operands(4);
  if (product == vectorised<multiply_low>() && !kReadsCarry && !d.has("cc")) {
    d.emit_simple(vectorised<multiply_add_low>(), 3);
    return;
  }
  d.emit(product, {kScratchSlot, d.source(1, type), d.source(2, type)});
  emit_sum<false>(d, kScratchSlot, d.source(3, type), kReadsCarry);
}

template <bool kGivesRemainder>
void decode_division(Decoder& d) {
  const Type type = d.take_type();
  Instruction& instruction =
      d.emit_simple(kGivesRemainder ? TENURE_PTX_INTEGER_HANDLER(d, remainder)
                                    : TENURE_PTX_INTEGER_HANDLER(d, divide),
                    2);
  if (size_of(type) == 4)
    add_quick_way<are_small<uint32_t>, divide_small<kGivesRemainder>>(instruction);
  else if (size_of(type) == 8)
    add_quick_way<are_small<uint64_t>, divide_small<kGivesRemainder>>(instruction);
}

template <uint8_t kElements>
void decode_dot_product(Decoder& d) {
  d.require(size_of(take_integer_type(d)) == 4);
  d.modes.source_type = d.next_type();
  d.modes.elements = kElements;
  d.modes.variant = kElements == 2 ? 2 * d.take_required({"lo", "hi"}) : 0;
  d.emit_simple(kLanewiseWithModes<dot_product>, 3);
}

/// Of the video instructions, the three-operand sums of whole words that GCC uses.
template <auto kOperation>
void decode_video_sum(Decoder& d) {
  for (int operand = 0; operand < 3; ++operand)
    d.require(size_of(take_integer_type(d)) == 4);
  d.require(d.take("add"));
  d.expect_operands(4);
  d.emit(kLanewise<kOperation>, {kScratchSlot, d.source(1, Type::kU32), d.source(2, Type::kU32)});
  emit_sum<false>(d, kScratchSlot, d.source(3, Type::kU32), false);
}

/// The forms of sm_90 on two 16-bit integers. The variant is 1 if they are signed.
template <auto kOperation>
uint32_t on_pairs(Modes modes, uint32_t a, uint32_t b) {
  const auto half = [&](unsigned shift) -> uint32_t {
    const auto extend = [&](uint16_t bits) -> int32_t {
      return modes.variant != 0 ? static_cast<int16_t>(bits) : bits;
    };
    const auto result = static_cast<int32_t>(kOperation(extend(a >> shift), extend(b >> shift)));
    return static_cast<uint16_t>(modes.relu ? std::max(result, 0) : result) << shift;
  };
  return half(16) | half(0);
}

template <auto kOperation>
bool decode_pairs(Decoder& d) {
  const std::optional<uint8_t> sign = d.take_any({"u16x2", "s16x2"});
  if (sign) {
    d.modes.variant = *sign;
    d.modes.relu = d.take("relu");
    d.emit_simple(kLanewiseWithModes<on_pairs<kOperation>>, 2);
  }
  return sign.has_value();
}

void decode_add(Decoder& d) {
  if (!decode_pairs<wrapping_add>(d))
    decode_sum<false, false>(d);
}

template <bool kIsMaximum>
void decode_extreme(Decoder& d) {
  if (decode_pairs<kIsMaximum ? maximum<int32_t> : minimum<int32_t>>(d))
    return;
  const Type type = d.take_type();
  const Slot result = d.emit_simple(kIsMaximum ? TENURE_PTX_VECTOR_HANDLER(d, maximum)
                                               : TENURE_PTX_VECTOR_HANDLER(d, minimum),
                                    2)
                          .operands[0];
  if (type == Type::kS32 && d.take("relu"))
    d.emit(kLanewise<maximum<int32_t>>, {result, result, d.constant(0)});
}

constexpr Opcode kIntegerOpcodes[] = {
    {"add", decode_add},
    {"addc", decode_sum<false, true>},
    {"sub", decode_sum<true, false>},
    {"subc", decode_sum<true, true>},
    {"mul", [](Decoder& d) { d.emit_simple(take_product(d), 2); }},
    {"mul24", [](Decoder& d) { d.emit_simple(take_product_24(d), 2); }},
    {"mad", decode_multiply_add<take_product, false>},
    {"madc", decode_multiply_add<take_product, true>},
    {"mad24", decode_multiply_add<take_product_24, false>},
    {"vadd", decode_video_sum<wrapping_add>},
    {"vsub", decode_video_sum<subtract>},
    {"dp4a", decode_dot_product<4>},
    {"dp2a", decode_dot_product<2>},
    {"div", decode_division<false>},
    {"rem", decode_division<true>},
    {"abs",
     [](Decoder& d) {
       d.take_type();
       d.emit_simple(TENURE_PTX_VECTOR_HANDLER(d, absolute), 1);
     }},
    {"min", decode_extreme<false>},
    {"max", decode_extreme<true>},
    {"sad", TENURE_PTX_TYPED(add_distance, 3)},
    {"neg",
     [](Decoder& d) {
       take_integer_type(d);
       d.emit_simple(vectorised<negate>(), 1);
     }},
};

}  // namespace

std::span<const Opcode> integer_opcodes() { return kIntegerOpcodes; }

}  // namespace tenure::sim::ptx
