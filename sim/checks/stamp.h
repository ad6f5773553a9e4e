#pragma once

// One access in 63 bits: from the top, its time, two flags, its thread, one flag and its site. So
// stamps compare with times as they are, in the signed comparisons that vector units have.

#include <cstdint>

namespace tenure::sim::checks {

using Stamp = int64_t;

/// Each team gets an era of its own, and another if it uses that up. Its time ticks at whatever may
/// order its threads. Eras are handed out in the order in which launches begin.
using Time = int64_t;
inline constexpr Time kTick = Time{1} << 28;
inline constexpr Time kEra = kTick << 10;
inline constexpr Time kEndOfTime = INT64_MAX / kEra * kEra;

using SiteId = uint16_t;
inline constexpr Stamp kSiteMask = (1 << 15) - 1;
inline constexpr Stamp kAtomic = 1 << 15;
inline constexpr int kThreadShift = 16;
inline constexpr Stamp kThreadMask = Stamp{1023} << kThreadShift;
/// Of a read: others made the same kind of access, with nothing to order them.
inline constexpr Stamp kManyThreads = 1 << 26;
inline constexpr Stamp kManyTeams = 1 << 27;
/// Of a write: several threads stored this value.
inline constexpr Stamp kSameValue = kManyThreads;
/// Of a write under a lock: another thread has written here under a lock too.
inline constexpr Stamp kPassedOn = kManyTeams;

/// A write by some kernel that everything is ordered after.
inline constexpr Stamp kLongAgo = kTick;

constexpr SiteId site_of(Stamp stamp) { return stamp & kSiteMask; }
constexpr uint32_t thread_of(Stamp stamp) { return (stamp & kThreadMask) >> kThreadShift; }
constexpr Time era_of(Stamp stamp) { return stamp & -kEra; }
constexpr Stamp with_lane(Stamp first, unsigned lane) {
  return first + (Stamp{lane} << kThreadShift);
}

/// Workers share stamps without a lock. A lost update can hide one instance of a race.
inline Stamp peek(const Stamp& cell) { return __atomic_load_n(&cell, __ATOMIC_ACQUIRE); }
inline void poke(Stamp& cell, Stamp stamp) { __atomic_store_n(&cell, stamp, __ATOMIC_RELEASE); }

}  // namespace tenure::sim::checks
