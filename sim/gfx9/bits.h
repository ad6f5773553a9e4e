#pragma once

// The types that opcode tables are written in, and the bit operations that they share.

#include <bit>
#include <cstdint>
#include <type_traits>

#include "sim/gfx9/opcode.h"

namespace tenure::sim::gfx9 {

using u16 = uint16_t;
using i16 = int16_t;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;
#ifdef __aarch64__
using f16 = __fp16;  // There GCC 12 has no _Float16 for C++.
#else
using f16 = _Float16;
#endif
using f32 = float;
using f64 = double;

template <class T>
inline constexpr Type kTypeOf = Type::kNone;
template <>
inline constexpr Type kTypeOf<bool> = Type::kMask;
template <>
inline constexpr Type kTypeOf<u16> = Type::kU16;
template <>
inline constexpr Type kTypeOf<i16> = Type::kI16;
template <>
inline constexpr Type kTypeOf<f16> = Type::kF16;
template <>
inline constexpr Type kTypeOf<u32> = Type::kU32;
template <>
inline constexpr Type kTypeOf<i32> = Type::kI32;
template <>
inline constexpr Type kTypeOf<f32> = Type::kF32;
template <>
inline constexpr Type kTypeOf<u64> = Type::kU64;
template <>
inline constexpr Type kTypeOf<i64> = Type::kI64;
template <>
inline constexpr Type kTypeOf<f64> = Type::kF64;

/// The unsigned integer of T's size.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>;

template <class T>
inline constexpr unsigned kWidth = 8 * sizeof(T);

/// The `width` bits of `word` from bit `first` up.
constexpr u32 field(u32 word, unsigned first, unsigned width) {
  return word >> first & ((1U << width) - 1);
}

constexpr bool bit(u64 word, unsigned index) { return (word >> index & 1) != 0; }

constexpr i32 sign_extend(u32 value, unsigned width) {
  return static_cast<i32>(value << (32 - width)) >> (32 - width);
}

/// A bit field, extended by T's signedness. `first` is below T's width.
template <class T>
constexpr T extract(T value, unsigned first, unsigned width) {
  if (width == 0)
    return 0;
  if (first + width >= kWidth<T>)
    return value >> first;
  return static_cast<T>(Bits<T>(value) << (kWidth<T> - first - width)) >> (kWidth<T> - width);
}

template <class T>
constexpr T reverse_bits(T value) {
  T reversed = 0;
  for (unsigned i = 0; i < kWidth<T>; ++i)
    reversed |= (value >> i & 1) << (kWidth<T> - 1 - i);
  return reversed;
}

// Operations that the scalar and the vector unit share. Searches give -1 when they find nothing.

template <class T>
inline constexpr auto kMove = [](T a) -> T { return a; };
template <class T>
inline constexpr auto kNot = [](T a) -> T { return ~a; };
template <class T>
inline constexpr auto kAnd = [](T a, T b) -> T { return a & b; };
template <class T>
inline constexpr auto kOr = [](T a, T b) -> T { return a | b; };
template <class T>
inline constexpr auto kXor = [](T a, T b) -> T { return a ^ b; };
template <class T>
inline constexpr auto kXnor = [](T a, T b) -> T { return ~(a ^ b); };
template <class T>
inline constexpr auto kReverse = [](T a) -> T { return reverse_bits(a); };
template <class T>
inline constexpr auto kBitMask =
    [](u32 width, u32 first) -> T { return ((T{1} << width % kWidth<T>)-1) << first % kWidth<T>; };
template <class T>
inline constexpr auto kLowestOne = [](T a) -> i32 { return a == 0 ? -1 : std::countr_zero(a); };
template <class T>
inline constexpr auto kHighestOne = [](T a) -> i32 { return a == 0 ? -1 : std::countl_zero(a); };
template <class T>
inline constexpr auto kHighestNonSign =
    [](T a) -> i32 { return kHighestOne<Bits<T>>(a < 0 ? ~a : a); };
inline constexpr auto kMultiplyLow = [](u32 a, u32 b) -> u32 { return a * b; };
inline constexpr auto kMultiplyHigh = [](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; };
inline constexpr auto kMultiplyHighSigned = [](i32 a, i32 b) -> i32 { return i64{a} * b >> 32; };

}  // namespace tenure::sim::gfx9
