#pragma once

// The steps that lane_loops.h builds on, as far as any processor has them.

#include <type_traits>

#include "sim/lanes/lanes.h"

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

/// Leaves those steps to the compiler too, for a processor whose vectors every program may use.
struct PlainVectors : Chunked<PlainVectors> {
  template <class T>
  static void blend(T* to, const T* from, uint16_t mask) {
    constexpr std::array<T, kChunk> kBits = [] {
      std::array<T, kChunk> bits{};
      for (size_t i = 0; i < kChunk; ++i)
        bits[i] = T{1} << i;
      return bits;
    }();
    for (size_t i = 0; i < kChunk; ++i)
      to[i] ^= (to[i] ^ from[i]) & -T{(mask & kBits[i]) != 0};
  }

  template <class T>
  static uint16_t signs(const T* flags) {
    T mask = 0;
    for (T i = 0; i < kChunk; ++i)
      mask |= flags[i] >> (8 * sizeof(T) - 1) << i;
    return mask;
  }

  static void copy_line(std::byte* to, const std::byte* from) { std::memcpy(to, from, 64); }

  static bool is_zero_line(const void* line) {
    uint64_t bits = 0;
    for (size_t i = 0; i < 64 / sizeof bits; ++i)
      bits |= element<uint64_t>(line, i);
    return bits == 0;
  }

  template <class Body, class R, class... A>
  [[gnu::flatten, gnu::noinline]] static R compiled(A... arguments) {
    return Body::template run<PlainVectors>(arguments...);
  }
};

}  // namespace tenure::sim
