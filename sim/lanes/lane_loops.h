#pragma once

// The loops over a warp's lanes that instructions are written in. A *body* is a struct with
//
//   template <class Host> static R run(A...);
//
// which calls Host::assign and Host::test with functions of one lane. kForms<Body> compiles it for
// each kind of host. The portable form visits the active lanes one by one, and is the reference.
// The others compute all lanes and keep the active ones, so a lane function must be harmless on any
// bits, and simple enough for the compiler to vectorise.

#include <immintrin.h>

#include <type_traits>

#include "sim/lanes/host_vectors.h"
#include "sim/lanes/lanes.h"

#define TENURE_AVX2 gnu::target("avx2,fma,bmi,bmi2,popcnt")
#define TENURE_AVX512 gnu::target("avx2,fma,bmi,bmi2,popcnt,avx512f,avx512vl,avx512bw,avx512dq")

namespace tenure::sim {

struct Portable {
  static constexpr bool kHasVectors = false;

  /// `to[lane] = compute(lane)` in `lanes`. It may read `to`, but only in its own lane.
  template <class T, size_t kLanes, class Compute>
  static void assign(LaneArray<T, kLanes>& to, uint64_t lanes, Compute compute) {
    for_each_lane(lanes, [&](unsigned lane) { to[lane] = compute(lane); });
  }

  /// The same, for an array whose other lanes mean nothing.
  template <class T, size_t kLanes, class Compute>
  static void overwrite(LaneArray<T, kLanes>& to, uint64_t lanes, Compute compute) {
    assign(to, lanes, compute);
  }

  /// Those of `lanes` for which `holds(lane)`. It is quickest if that compares values like T.
  template <class T, size_t kLanes, class Holds>
  static uint64_t test(uint64_t lanes, Holds holds) {
    uint64_t passed = 0;
    for_each_lane(lanes, [&](unsigned lane) { passed |= uint64_t{holds(lane)} << lane; });
    return passed;
  }

  /// Those of `lanes` whose word has its top bit set.
  template <class T, size_t kLanes>
  static uint64_t top_bits(const LaneArray<T, kLanes>& words, uint64_t lanes) {
    return test<T, kLanes>(lanes,
                           [&](size_t lane) { return words[lane] >> (8 * sizeof(T) - 1) != 0; });
  }

  /// Whether each of `lanes` has `origin + lane * step`.
  template <class T, size_t kLanes>
  static bool is_progression(const LaneArray<T, kLanes>& row, uint64_t lanes, T origin, T step) {
    return test<T, kLanes>(lanes, [&](T lane) { return row[lane] != origin + lane * step; }) == 0;
  }

  /// `to[lane] = from[sources[lane]]` in `lanes`. The three arrays are apart.
  template <size_t kLanes>
  static void permute(LaneArray<uint32_t, kLanes>& to, const LaneArray<uint32_t, kLanes>& from,
                      const LaneArray<uint32_t, kLanes>& sources, uint64_t lanes) {
    assign(to, lanes, [&](size_t lane) { return from[sources[lane]]; });
  }

  template <class T, size_t kLanes>
  static void copy(void* to, const LaneArray<T, kLanes>& from) {
    std::memcpy(to, &from, kLanes * sizeof(T));
  }

  template <class Body, class R, class... A>
  [[gnu::flatten, gnu::noinline]] static R compiled(A... arguments) {
    return Body::template run<Portable>(arguments...);
  }
};

/// The same loops, a chunk of lanes at a time. Host has the steps that need intrinsics.
template <class Host>
struct Chunked : Portable {  // NOLINT(bugprone-crtp-constructor-accessibility): all is static.
  static constexpr bool kHasVectors = true;
  static constexpr size_t kChunk = 16;

  template <class T, size_t kLanes, class Compute>
  static void assign(LaneArray<T, kLanes>& to, uint64_t lanes, Compute compute) {
    LaneArray<T, kLanes> values;
    overwrite(values, lanes, compute);
    if (lanes == kEveryLane<kLanes>) [[likely]]
      return copy(&to, values);
#pragma GCC unroll 4
    for (size_t first = 0; first < kLanes; first += kChunk)
      Host::blend(&to[first], &values[first], lanes >> first);
  }

  template <class T, size_t kLanes, class Compute>
  static void overwrite(LaneArray<T, kLanes>& to, uint64_t, Compute compute) {
#pragma GCC ivdep
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLanes; ++lane)
      to[lane] = compute(lane);
  }

  template <class T, size_t kLanes, class Holds>
  static uint64_t test(uint64_t lanes, Holds holds) {
    using Flag = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    LaneArray<Flag, kLanes> flags;
    overwrite(flags, lanes, [&](size_t lane) { return holds(lane) ? ~Flag{0} : 0; });
    return top_bits(flags, lanes);
  }

  template <class T, size_t kLanes>
  static uint64_t top_bits(const LaneArray<T, kLanes>& words, uint64_t lanes) {
    uint64_t passed = 0;
#pragma GCC unroll 4
    for (size_t first = 0; first < kLanes; first += kChunk)
      passed |= uint64_t{Host::signs(&words[first])} << first;
    return passed & lanes;
  }

  template <class T, size_t kLanes>
  static bool is_progression(const LaneArray<T, kLanes>& row, uint64_t lanes, T origin, T step) {
    constexpr size_t kLine = 64 / sizeof(T);
    const LaneArray<T, kLanes>& numbers = kLaneNumbers<T, kLanes>;
    if (lanes != kEveryLane<kLanes>)
      return test<T, kLanes>(lanes, [&](size_t lane) {
               return row[lane] != origin + numbers[lane] * step;
             }) == 0;
    LaneArray<T, kLine> expected;
    LaneArray<T, kLine> differences;
    overwrite_line(expected, [&](size_t i) { return origin + numbers[i] * step; });
    overwrite_line(differences, [&](size_t i) { return row[i] ^ expected[i]; });
#pragma GCC unroll 4
    for (size_t first = kLine; first < kLanes; first += kLine)
      overwrite_line(differences, [&](size_t i) {
        return differences[i] | (row[first + i] ^ (expected[i] + T(first) * step));
      });
    return Host::is_zero_line(differences.data());
  }

  template <class T, size_t kLanes>
  static void copy(void* to, const LaneArray<T, kLanes>& from) {
    if constexpr (kLanes * sizeof(T) < 64)
      return Portable::copy(to, from);
#pragma GCC unroll 8
    for (size_t at = 0; at + 64 <= kLanes * sizeof(T); at += 64)
      Host::copy_line(static_cast<std::byte*>(to) + at,
                      reinterpret_cast<const std::byte*>(&from) + at);
  }

 private:
  /// With overwrite(), so short a loop would be unrolled before it could be vectorised.
  template <class T, size_t kLine, class Compute>
  static void overwrite_line(LaneArray<T, kLine>& to, Compute compute) {
#pragma GCC unroll 2
    for (size_t i = 0; i < kLine; ++i)
      to[i] = compute(i);
  }
};

struct Avx2 : Chunked<Avx2> {
  [[TENURE_AVX2]] static __m256i load(const void* from) {
    return _mm256_load_si256(static_cast<const __m256i*>(from));
  }

  template <class T>
  [[TENURE_AVX2]] static void blend(T* to, const T* from, uint16_t mask) {
    constexpr size_t kStep = sizeof(__m256i) / sizeof(T);
    const __m256i bits = sizeof(T) == 4 ? _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128)
                                        : _mm256_setr_epi32(1, 1, 2, 2, 4, 4, 8, 8);
#pragma GCC unroll 4
    for (size_t i = 0; i < kChunk; i += kStep) {
      const __m256i chosen = _mm256_cmpeq_epi32(_mm256_set1_epi32(mask >> i) & bits, bits);
      _mm256_store_si256(reinterpret_cast<__m256i*>(to + i),
                         _mm256_blendv_epi8(load(to + i), load(from + i), chosen));
    }
  }

  template <class T>
  [[TENURE_AVX2]] static uint16_t signs(const T* flags) {
    unsigned mask = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < kChunk; i += sizeof(__m256i) / sizeof(T))
      mask |= (sizeof(T) == 4 ? _mm256_movemask_ps(_mm256_castsi256_ps(load(flags + i)))
                              : _mm256_movemask_pd(_mm256_castsi256_pd(load(flags + i))))
              << i;
    return mask;
  }

  [[TENURE_AVX2]] static void copy_line(std::byte* to, const std::byte* from) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), load(from));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to) + 1, load(from + sizeof(__m256i)));
  }

  [[TENURE_AVX2]] static bool is_zero_line(const void* line) {
    const __m256i both = load(line) | load(static_cast<const __m256i*>(line) + 1);
    return _mm256_testz_si256(both, both) != 0;
  }

  template <class Body, class R, class... A>
  [[TENURE_AVX2, gnu::flatten, gnu::noinline]] static R compiled(A... arguments) {
    return Body::template run<Avx2>(arguments...);
  }
};

struct Avx512 : Chunked<Avx512> {
  template <class T>
  [[TENURE_AVX512]] static void blend(T* to, const T* from, uint16_t mask) {
#pragma GCC unroll 2
    for (size_t i = 0; i < kChunk; i += sizeof(__m512i) / sizeof(T)) {
      const __m512i old = _mm512_load_si512(to + i);
      const __m512i values = _mm512_load_si512(from + i);
      __m512i blended = sizeof(T) == 4 ? _mm512_mask_blend_epi32(mask, old, values)
                                       : _mm512_mask_blend_epi64(mask >> i, old, values);
      // The compiler would make this a masked store, which the next load takes twice as long to
      // see.
      asm("" : "+v"(blended));
      _mm512_store_si512(to + i, blended);
    }
  }

  template <class T>
  [[TENURE_AVX512]] static uint16_t signs(const T* flags) {
    if constexpr (sizeof(T) == 4)
      return _mm512_movepi32_mask(_mm512_load_si512(flags));
    else
      return _mm512_kunpackb(_mm512_movepi64_mask(_mm512_load_si512(flags + 8)),
                             _mm512_movepi64_mask(_mm512_load_si512(flags)));
  }

  [[TENURE_AVX512]] static void copy_line(std::byte* to, const std::byte* from) {
    _mm512_storeu_si512(to, _mm512_load_si512(from));
  }

  [[TENURE_AVX512]] static bool is_zero_line(const void* line) {
    const __m512i bits = _mm512_load_si512(line);
    return _mm512_test_epi32_mask(bits, bits) == 0;
  }

  template <size_t kLanes>
  [[TENURE_AVX512]] static void permute(LaneArray<uint32_t, kLanes>& to,
                                        const LaneArray<uint32_t, kLanes>& from,
                                        const LaneArray<uint32_t, kLanes>& sources, uint64_t) {
#pragma GCC unroll 4
    for (size_t first = 0; first < kLanes; first += kChunk) {
      const __m512i wanted = _mm512_load_si512(&sources[first]);
      __m512i found = _mm512_permutex2var_epi32(_mm512_load_si512(&from[0]), wanted,
                                                _mm512_load_si512(&from[16]));
      if constexpr (kLanes == 64)
        found =
            _mm512_mask_blend_epi32(_mm512_test_epi32_mask(wanted, _mm512_set1_epi32(32)), found,
                                    _mm512_permutex2var_epi32(_mm512_load_si512(&from[32]), wanted,
                                                              _mm512_load_si512(&from[48])));
      _mm512_store_si512(&to[first], found);
    }
  }

  template <class Body, class R, class... A>
  [[TENURE_AVX512, gnu::flatten, gnu::noinline]] static R compiled(A... arguments) {
    return Body::template run<Avx512>(arguments...);
  }
};

namespace detail {

template <class Host, class Body, class R, class... A>
constexpr auto form_like(R (*)(A...)) -> R (*)(A...) {
  return Host::template compiled<Body, R, A...>;
}

}  // namespace detail

/// A body as a function of its own, for one kind of host.
template <class Host, class Body>
inline constexpr auto kForm =
    detail::form_like<Host, Body>(decltype(&Body::template run<Portable>){});

template <class Body>
inline constexpr Forms<decltype(&Body::template run<Portable>)> kForms = {
    {kForm<Portable, Body>, kForm<Avx2, Body>, kForm<Avx512, Body>}};

}  // namespace tenure::sim
