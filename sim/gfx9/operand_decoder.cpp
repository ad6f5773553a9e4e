#include "sim/gfx9/operand_decoder.h"

#include "sim/gfx9/bits.h"

namespace tenure::sim::gfx9 {
namespace {

/// The last is 1/(2 pi), as hardware rounds it.
constexpr f64 kFloatConstants[] = {0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306dc9c882p-3};

/// An integer operand gets the bits of the float of its width.
u64 float_constant(f64 value, Type type) {
  if (is_64_bit(type))
    return std::bit_cast<u64>(value);
  if (is_16_bit(type))
    return std::bit_cast<u16>(static_cast<f16>(value));
  return std::bit_cast<u32>(static_cast<f32>(value));
}

}  // namespace

Operand OperandDecoder::decode(unsigned code, Type type) {
  if (code >= 256)
    return Operand::vector(code - 256);
  if (code < 128)
    return Operand::scalar(code);
  if (code <= 192)
    return Operand::of(code - 128);
  if (code <= 208)
    return Operand::of(u64{192} - code);
  if (code >= 240 && code <= 248)
    return Operand::of(float_constant(kFloatConstants[code - 240], type));
  switch (code) {
    case 235: return Operand::of(u64{kSharedAperture} << 32);
    case 236: return Operand::of(u64{kSharedAperture} << 32 | UINT32_MAX);
    case 237: return Operand::of(u64{kPrivateAperture} << 32);
    case 238: return Operand::of(u64{kPrivateAperture} << 32 | UINT32_MAX);
    case 251: return {.kind = Operand::Kind::kVccIsZero};
    case 252: return {.kind = Operand::Kind::kExecIsZero};
    case 253: return {.kind = Operand::Kind::kScc};
    case 255: return literal(type);
    default: is_valid_ = false; return {};
  }
}

Operand OperandDecoder::literal(Type type) {
  used_literal_ = true;
  switch (type) {
    case Type::kF64: return Operand::of(u64{next_word_} << 32);
    case Type::kI64: return Operand::of(i64{static_cast<i32>(next_word_)});
    default: return Operand::of(next_word_);
  }
}

}  // namespace tenure::sim::gfx9
