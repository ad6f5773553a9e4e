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

  template <class Body, class R, class... A>
  [[gnu::flatten, gnu::noinline]] static R compiled(A... arguments) {
    return Body::template run<Portable>(arguments...);
  }
};

/// The same loops, a chunk of lanes at a time. Host has the two steps that take a mask.
template <class Host>
struct Chunked {
  static constexpr bool kHasVectors = true;
  static constexpr size_t kChunk = 16;

  template <class T, size_t kLanes, class Compute>
  static void assign(LaneArray<T, kLanes>& to, uint64_t lanes, Compute compute) {
#pragma GCC unroll 4
    for (size_t first = 0; first < kLanes; first += kChunk)
      Host::blend(&to[first], chunk<T>(first, compute).data(), lanes >> first);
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
    const auto flag = [&](size_t lane) { return holds(lane) ? ~Flag{0} : 0; };
    uint64_t passed = 0;
#pragma GCC unroll 4
    for (size_t first = 0; first < kLanes; first += kChunk)
      passed |= uint64_t{Host::signs(chunk<Flag>(first, flag).data())} << first;
    return passed & lanes;
  }

 private:
  template <class T, class Compute>
  static LaneArray<T, kChunk> chunk(size_t first, Compute compute) {
    LaneArray<T, kChunk> values;
#pragma GCC unroll 4
    for (size_t i = 0; i < kChunk; ++i)
      values[i] = compute(first + i);
    return values;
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
      _mm512_store_si512(to + i, sizeof(T) == 4 ? _mm512_mask_blend_epi32(mask, old, values)
                                                : _mm512_mask_blend_epi64(mask >> i, old, values));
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
