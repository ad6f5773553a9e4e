#pragma once

// The steps of lane_steps.h with x86-64's vector instructions.

#include <immintrin.h>

#include "sim/lanes/lane_steps.h"

#define TENURE_AVX2 gnu::target("avx2,fma,bmi,bmi2,popcnt")
#define TENURE_AVX512 gnu::target("avx2,fma,bmi,bmi2,popcnt,avx512f,avx512vl,avx512bw,avx512dq")

namespace tenure::sim {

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

}  // namespace tenure::sim
