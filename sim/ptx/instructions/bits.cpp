// Logic, shifts and bit fields.

#include <algorithm>

#include "sim/ptx/instructions/lanewise.h"

namespace tenure::sim::ptx {
namespace {

template <class T>
using Unsigned = std::make_unsigned_t<T>;

uint64_t low_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

uint64_t bit_and(uint64_t a, uint64_t b) { return a & b; }
uint64_t bit_or(uint64_t a, uint64_t b) { return a | b; }
uint64_t bit_xor(uint64_t a, uint64_t b) { return a ^ b; }

template <auto kFunction>
void on_predicates(Warp& warp, const Instruction& instruction, LaneMask lanes) {
  const auto& slots = instruction.operands;
  warp.set_predicate(slots[0], lanes,
                     kFunction(warp.predicate(slots[1]), warp.predicate(slots[2])));
}

template <auto kFunction>
Handler take_logic(Decoder& d) {
  const Type type = d.take_type();
  d.require(!is_float(type));
  return type == Type::kPred ? on_predicates<kFunction> : vectorised<kFunction>();
}

void decode_not(Decoder& d) {
  const Handler handler = take_logic<bit_xor>(d);
  d.expect_operands(2);
  d.emit(handler,
         {d.destination(0, d.modes.type), d.source(1, d.modes.type), d.constant(UINT64_MAX)});
}

template <class T>
uint64_t is_zero(T a) {
  return a == 0;
}

uint32_t look_up_logic(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if ((table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  return result;
}

// A count past the width shifts everything out.
uint64_t shift_left(uint64_t a, uint64_t count) {
  count &= UINT32_MAX;
  return a << count % 64 & (count < 64 ? UINT64_MAX : 0);
}
template <class T>
T shift_right(T a, Unsigned<std::common_type_t<T, int32_t>> count) {
  count &= UINT32_MAX;
  const T shifted = a >> std::min<decltype(count)>(count, kBitsOf<T> - 1);
  return std::is_signed_v<T> || count < kBitsOf<T> ? shifted : 0;
}

template <bool kIsRight, bool kClamps>
uint64_t funnel_shift(uint64_t low, uint64_t high, uint64_t count) {
  count = kClamps ? std::min<uint64_t>(count & UINT32_MAX, 32) : count % 32;
  const uint64_t both = high << 32 | (low & UINT32_MAX);
  return kIsRight ? both >> count : both << count >> 32;
}

template <class T>
uint32_t count_ones(T a) {
  return std::popcount(static_cast<Unsigned<T>>(a));
}
template <class T>
uint32_t count_leading_zeros(T a) {
  return std::countl_zero(static_cast<Unsigned<T>>(a));
}
template <class T>
uint64_t reverse_bits(T a) {
  uint64_t result = 0;
  for (unsigned i = 0; i < kBitsOf<T>; ++i)
    result = result << 1 | (a >> i & 1);
  return result;
}

/// The distance from the top of the first bit that differs from the sign, or all ones.
template <class T>
uint32_t find_shift_amount(T a) {
  const T magnitude = std::cmp_less(a, 0) ? ~a : a;
  return magnitude == 0 ? UINT32_MAX : count_leading_zeros(magnitude);
}
template <class T>
uint32_t find_top_bit(T a) {
  const uint32_t amount = find_shift_amount(a);
  return amount == UINT32_MAX ? amount : kBitsOf<T> - 1 - amount;
}

/// What compilers extract: a field that lies within the value.
template <class T>
bool is_whole_field(T, T start, T length) {
  return (Unsigned<T>(start) < kBitsOf<T>)&(Unsigned<T>(length) - 1 < kBitsOf<T> - start);
}
template <class T>
T extract_whole_field(T a, Unsigned<T> start, Unsigned<T> length) {
  return static_cast<T>(Unsigned<T>(a) << (kBitsOf<T> - start - length) % kBitsOf<T>) >>
         (kBitsOf<T> - length) % kBitsOf<T>;
}

template <class T>
uint64_t extract_field(T a, uint8_t start, uint8_t length) {
  const uint64_t field = to_bits(shift_right(a, start)) & low_bits(length);
  const bool extends =
      std::is_signed_v<T> && length != 0 && (shift_right(a, start + length - 1) & 1) != 0;
  return extends ? field | ~low_bits(length) : field;
}
uint64_t insert_field(uint64_t field, uint64_t into, uint8_t start, uint8_t length) {
  const uint64_t mask = shift_left(low_bits(length), start);
  return (into & ~mask) | (shift_left(field, start) & mask);
}

/// The variant is 1 for .clamp and 0 for .wrap.
uint32_t make_mask(Modes modes, uint32_t start, uint32_t width) {
  return modes.variant != 0 ? shift_left(low_bits(width), start)
                            : shift_left(low_bits(width % 32), start % 32);
}
uint32_t extend_field(Modes modes, uint32_t a, uint32_t width) {
  width = modes.variant != 0 ? std::min(width, 32U) : width % 32;
  return is_signed(modes.type) ? extract_field<int32_t>(a, 0, width) : extract_field(a, 0, width);
}

/// The variant is 0, or one more than the index of a mode in the table.
uint32_t permute_bytes(Modes modes, uint32_t a, uint32_t b, uint32_t selectors) {
  static constexpr uint16_t kModes[6][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  if (modes.variant != 0)
    selectors = kModes[modes.variant - 1][selectors % 4];
  uint32_t result = 0;
  for (unsigned i = 0; i < 4; ++i, selectors >>= 4) {
    uint8_t byte = (uint64_t{b} << 32 | a) >> 8 * (selectors % 8);
    if ((selectors & 8) != 0)
      byte = byte < 0x80 ? 0 : 0xFF;
    result |= uint32_t{byte} << 8 * i;
  }
  return result;
}

void decode_extract(Decoder& d) {
  const Type type = d.take_type();
  Instruction& instruction = d.emit_simple(TENURE_PTX_INTEGER_HANDLER(d, extract_field), 3);
  if (type == Type::kU32)
    add_quick_way<is_whole_field<uint32_t>, extract_whole_field<uint32_t>>(instruction);
}

void emit_untyped(Decoder& d, Handler handler, size_t sources) {
  d.require(is_integer(d.take_type()));
  d.emit_simple(handler, sources);
}

constexpr Opcode kBitOpcodes[] = {
    {"and", [](Decoder& d) { d.emit_simple(take_logic<bit_and>(d), 2); }},
    {"or", [](Decoder& d) { d.emit_simple(take_logic<bit_or>(d), 2); }},
    {"xor", [](Decoder& d) { d.emit_simple(take_logic<bit_xor>(d), 2); }},
    {"not", decode_not},
    {"cnot", TENURE_PTX_TYPED(is_zero, 1)},
    {"lop3", [](Decoder& d) { emit_untyped(d, kLanewise<look_up_logic>, 4); }},
    {"shl", [](Decoder& d) { emit_untyped(d, vectorised<shift_left>(), 2); }},
    {"shr",
     [](Decoder& d) {
       d.take_type();
       d.emit_simple(TENURE_PTX_VECTOR_HANDLER(d, shift_right), 2);
     }},
    {"shf",
     [](Decoder& d) {
       const Handler handlers[2][2] = {
           {vectorised<funnel_shift<false, false>>(), kLanewise<funnel_shift<false, true>>},
           {vectorised<funnel_shift<true, false>>(), kLanewise<funnel_shift<true, true>>}};
       emit_untyped(d, handlers[d.take_required({"l", "r"})][d.take_required({"wrap", "clamp"})],
                    3);
     }},
    {"popc", TENURE_PTX_TYPED(count_ones, 1)},
    {"clz", TENURE_PTX_TYPED(count_leading_zeros, 1)},
    {"brev", TENURE_PTX_TYPED(reverse_bits, 1)},
    {"bfind",
     [](Decoder& d) {
       d.take_type();
       d.emit_simple(d.take("shiftamt") ? TENURE_PTX_INTEGER_HANDLER(d, find_shift_amount)
                                        : TENURE_PTX_INTEGER_HANDLER(d, find_top_bit),
                     1);
     }},
    {"bfe", decode_extract},
    {"bfi", [](Decoder& d) { emit_untyped(d, kLanewise<insert_field>, 4); }},
    {"bmsk",
     [](Decoder& d) {
       d.modes.variant = d.take_required({"wrap", "clamp"});
       emit_untyped(d, kLanewiseWithModes<make_mask>, 2);
     }},
    {"szext",
     [](Decoder& d) {
       d.modes.variant = d.take_required({"wrap", "clamp"});
       emit_untyped(d, kLanewiseWithModes<extend_field>, 2);
     }},
    {"prmt",
     [](Decoder& d) {
       d.modes.variant = d.take_any({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}).value_or(-1) + 1;
       emit_untyped(d, kLanewiseWithModes<permute_bytes>, 3);
     }},
};

}  // namespace

std::span<const Opcode> bit_opcodes() { return kBitOpcodes; }

}  // namespace tenure::sim::ptx
