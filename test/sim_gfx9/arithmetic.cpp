// Whatever instructions the compiler chooses, the device computes the same bits as the host.
// Division is included: it is correctly rounded for all operands, denormals too.
// RUN: %compile && %run %t

#include <stdio.h>

#include "Inputs/samples.h"

#pragma clang fp contract(off)

constexpr int kSamples = 8192;
constexpr int kMostResults = 256;

template <class T, int kCount>
using Vector = T __attribute__((ext_vector_type(kCount)));

/// Stores one sample's results.
struct Results {
  template <class T>
  void put(T value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    *next++ = bits;
  }
  /// NaNs differ in their payloads.
  template <class T>
  void put_float(T value) {
    put(__builtin_isnan(value) ? T{42} : value);
  }

  uint64_t* next;
};

template <class T>
static T from_bits(uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
[[gnu::always_inline]] inline void integers(T a, T b, T c, Results& out) {
  const uint64_t wide_a = a, wide_b = b;  // NOLINT(bugprone-signed-char-misuse)
  const int shift = b & (8 * sizeof(T) - 1);
  const T divisor = b == 0 || b == T(-1) ? 7 : b;
  out.put(T(wide_a + wide_b + c));
  out.put(T(wide_a - wide_b));
  out.put(T(wide_a * wide_b + c));
  out.put(T(a / divisor));
  out.put(T(a % divisor));
  out.put(T(a / 10));
  out.put(T(wide_a << shift | c));
  out.put(T(a >> shift & 0x7f));
  out.put(T((a & c) | (b & ~c)));
  out.put(T(a < b ? (a < c ? a : c) : (b < c ? b : c)));
  out.put(T(a > 100 ? 100 : a < 3 ? 3 : a));
  out.put(T((a == b) + 2 * (a >= c) + 4 * (b != c)));
  T result;
  out.put(__builtin_add_overflow(a, b, &result) ? c : result);
  out.put(__builtin_sub_overflow(a, b, &result) ? T{0} : result);
  out.put(__builtin_mul_overflow(a, b, &result) ? c : result);
  out.put(static_cast<float>(a));
  out.put(static_cast<double>(b));
}

template <class T>
[[gnu::always_inline]] inline void floats(T a, T b, T c, Results& out) {
  out.put_float(a + b);
  out.put_float(c - a * b);
  out.put_float(a / b);
  out.put_float(-c / (a < 0 ? -a : a));
  out.put_float(static_cast<float>(a) + static_cast<double>(b));
  out.put((a < b) + 2 * (a == c) + 4 * !(b >= c) + 8 * __builtin_isnormal(a));
  out.put(a > -2e9 && a < 2e9 ? static_cast<int32_t>(a) : 0);
  out.put(b > -9e18 && b < 9e18 ? static_cast<int64_t>(b) : 0);
  out.put(c >= 0 && c < 4e9 ? static_cast<uint32_t>(c) : 0);
}

[[gnu::always_inline]] inline void bits_and_vectors(uint64_t a, uint64_t b, uint64_t c,
                                                    Results& out) {
  out.put(__builtin_popcountll(a) + __builtin_clzll(b | 1) * 256 + __builtin_ffsll(c) * 65536);
  out.put(__builtin_bswap64(a));
  out.put(__builtin_bitreverse64(b));
  out.put(__builtin_rotateleft32(a, b));
  out.put(static_cast<uint64_t>(static_cast<unsigned __int128>(a) * b >> 64));

  using Shorts = Vector<uint16_t, 4>;
  const auto x = from_bits<Shorts>(a), y = from_bits<Shorts>(b), z = from_bits<Shorts>(c);
  out.put(x * y.yxwz + z);
  out.put((x - y) >> (z & 15));
  out.put(__builtin_elementwise_max(x, y.wzyx));
  using Bytes = Vector<uint8_t, 8>;
  out.put(from_bits<Bytes>(a).s30127654 + from_bits<Bytes>(b));

  using Pair = Vector<float, 2>;
  const Pair pair = from_bits<Pair>(a).yx * from_bits<Pair>(b) - from_bits<Pair>(c).xx + 1.0F;
  out.put_float(pair.x);
  out.put_float(pair.y);

  // An array that is indexed at run time lives in scratch memory, or in indexed registers.
  uint8_t table[40];
  for (int i = 0; i < 40; ++i)
    table[i] = a >> i;
  table[b % 40] = c;
  uint32_t unaligned;
  __builtin_memcpy(&unaligned, table + c % 37, sizeof unaligned);
  out.put(unaligned);
}

[[gnu::always_inline]] inline void compute(const uint64_t* in, Results out) {
  const uint64_t a = in[0], b = in[1], c = in[2];
  integers<int8_t>(a, b, c, out);
  integers<uint8_t>(a, b, c, out);
  integers<int16_t>(a, b, c, out);
  integers<uint16_t>(a, b, c, out);
  integers<int32_t>(a, b, c, out);
  integers<uint32_t>(a, b, c, out);
  integers<int64_t>(a, b, c, out);
  integers<uint64_t>(a, b, c, out);
  floats(from_bits<float>(a), from_bits<float>(b), from_bits<float>(c), out);
  floats(from_bits<double>(a), from_bits<double>(b), from_bits<double>(c), out);
  bits_and_vectors(a, b, c, out);
}

/// Random bits, with exponents and magnitudes near their ends more often than chance has them.
static uint64_t sample() {
  const uint64_t bits = random_bits();
  switch (random_bits() % 8) {
    case 0: return bits >> random_bits() % 64;
    case 1: return -(bits >> random_bits() % 64);
    case 2: return bits & ~0x7fc0'0000'7e00'0000;
    case 3: return bits | 0x7fc0'0000'7e00'0000;
    case 4: return (bits & ~0x7fc0'0000'7e00'0000) | 0x4000'0000'4000'0000;
    default: return bits;
  }
}

int main() {
  static uint64_t inputs[kSamples][3], device[kSamples][kMostResults];
  for (auto& input : inputs)
    for (uint64_t& value : input)
      value = sample();

#pragma omp target teams distribute parallel for
  for (int i = 0; i < kSamples; ++i)
    compute(inputs[i], {device[i]});
  // With the same values in all lanes, the compiler uses the scalar unit.
  for (int i = 0; i < 256; ++i) {
    const uint64_t a = inputs[i][0], b = inputs[i][1], c = inputs[i][2];
    uint64_t* const results = device[i];
#pragma omp target map(results[ : kMostResults])
    {
      const uint64_t input[] = {a, b, c};
      compute(input, {results});
    }
  }

  int failures = 0;
  for (int i = 0; i < kSamples; ++i) {
    uint64_t host[kMostResults] = {};
    compute(inputs[i], {host});
    for (int r = 0; r < kMostResults; ++r)
      if (device[i][r] != host[r] && ++failures < 20)
        printf("sample %d (%#lx, %#lx, %#lx): result %d is %#lx, not %#lx\n", i, inputs[i][0],
               inputs[i][1], inputs[i][2], r, device[i][r], host[r]);
  }
  return failures != 0;
}
