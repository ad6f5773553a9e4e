#pragma once

// The flags that make a checking build's accesses call the checker. See instrument/interface.h.
// They exist only in such a build.

#include "check/instrument/interface.h"
#include "common/base/host_range.h"

namespace tenure::check::flags {

/// Ours. All others with the highest bit set are the compiler's, for its stack frames.
enum : uint8_t { kWatched = 0xE1, kFirstOfVariable = 0xE2, kAfterVariable = 0xE3 };
enum : uint8_t { kStartOfFrame = 0xF1, kOutOfScope = 0xF8 };

/// Only the two ends of a vector access are looked at. So this much is flagged around all that
/// matters, which is twice the longest vector.
inline constexpr size_t kMargin = 128;

inline uint8_t& of(HostAddress address) { return *instrument::flag_of(address); }

inline std::span<uint8_t> of(Range range) { return {&of(range.begin), &of(range.end - 1) + 1}; }

inline Range with_margin(Range range) {
  return {range.begin - std::min(range.begin, kMargin), range.end + kMargin};
}

/// No access leaves `object`, so neither does the margin.
inline void watch(Range range, Range object) {
  for (uint8_t& flag : of(with_margin(range).clipped_to(object)))
    flag = flag < 0x80 ? uint8_t{kWatched} : flag;
}

inline void unwatch(Range range) {
  for (uint8_t& flag : of(range))
    if (flag == kWatched)
      flag = 0;
}

/// The compiler's flag in memory that is in use was left by an exception or a longjmp.
inline void clear_leftover(HostAddress address) {
  if (of(address) != kFirstOfVariable && of(address) != kAfterVariable)
    of(address) = 0;
}

}  // namespace tenure::check::flags
