#pragma once

// The arithmetic of both vendors' atomic instructions.

#include <algorithm>
#include <bit>
#include <functional>

#include "sim/core/floats.h"

namespace tenure::sim {

enum class Atomic : uint8_t {
  kSwap,
  kCompareSwap,
  kAdd,
  kSubtract,
  kReverseSubtract,
  kSignedMin,
  kUnsignedMin,
  kSignedMax,
  kUnsignedMax,
  kAnd,
  kOr,
  kXor,
  kMaskedOr,
  kIncrement,
  kDecrement,
  kFloatAdd,
  kFlushingFloatAdd,  ///< Subnormals count as zero.
  kFloatMin,
  kFloatMax,
  kHalvesAdd,
  kBfloatsAdd,
};

/// Adds the low halves of two words, and the high ones.
template <float (*kWiden)(uint16_t), uint16_t (*kNarrow)(double, Rounding)>
uint32_t add_pairs(uint32_t a, uint32_t b) {
  const auto add = [](uint16_t x, uint16_t y) -> uint32_t {
    return kNarrow(double{kWiden(x)} + kWiden(y), Rounding::kNearestEven);
  };
  return add(a >> 16, b >> 16) << 16 | add(a, b);
}

/// What replaces `old`. T is unsigned. `second` is what a compare-and-swap expects, or the bits of
/// a masked OR.
template <class T>
T combine(Atomic operation, T old, T data, T second) {
  using Signed = std::make_signed_t<T>;
  using Float = std::conditional_t<sizeof(T) <= 4, float, double>;
  // No instruction has such an operation for a T of 16 bits.
  using Bits = std::common_type_t<T, uint32_t>;
  const auto on_floats = [&](auto apply) -> T {
    return std::bit_cast<Bits>(
        apply(std::bit_cast<Float>(Bits{old}), std::bit_cast<Float>(Bits{data})));
  };
  switch (operation) {
    case Atomic::kSwap: return data;
    case Atomic::kCompareSwap: return old == second ? data : old;
    case Atomic::kAdd: return old + data;
    case Atomic::kSubtract: return old - data;
    case Atomic::kReverseSubtract: return data - old;
    case Atomic::kSignedMin: return std::min<Signed>(old, data);
    case Atomic::kUnsignedMin: return std::min(old, data);
    case Atomic::kSignedMax: return std::max<Signed>(old, data);
    case Atomic::kUnsignedMax: return std::max(old, data);
    case Atomic::kAnd: return old & data;
    case Atomic::kOr: return old | data;
    case Atomic::kXor: return old ^ data;
    case Atomic::kMaskedOr: return (old & ~data) | second;
    case Atomic::kIncrement: return old >= data ? 0 : old + 1;
    case Atomic::kDecrement: return old == 0 || old > data ? data : old - 1;
    case Atomic::kFloatAdd: return on_floats(std::plus());
    case Atomic::kFlushingFloatAdd:
      return on_floats([](Float a, Float b) {
        return flush_subnormal(flush_subnormal(a) + flush_subnormal(b));
      });
    case Atomic::kFloatMin: return on_floats([](Float a, Float b) { return std::fmin(a, b); });
    case Atomic::kFloatMax: return on_floats([](Float a, Float b) { return std::fmax(a, b); });
    case Atomic::kHalvesAdd: return add_pairs<half_to_float, to_half>(old, data);
    case Atomic::kBfloatsAdd: return add_pairs<bfloat_to_float, to_bfloat>(old, data);
  }
  return old;
}

}  // namespace tenure::sim
