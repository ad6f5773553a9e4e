#pragma once

// A stamp is one access in 63 bits: from the top, its epoch, its crowd, its thread and its site.
// So stamps compare with epochs as they are, in the signed comparisons that vector units have.

#include <cstddef>
#include <cstdint>

namespace tenure::check {

/// Zero is no access.
using Stamp = int64_t;

/// A stretch of one team's time, which ends at a barrier or a release. No two teams have the same
/// epoch, so it also says which launch and team made an access.
using Epoch = int64_t;
inline constexpr Epoch kTick = Epoch{1} << 26;
/// What a team has to begin with. It asks for more if it uses them up.
inline constexpr Epoch kTeamEpochs = 64 * kTick;

/// Names an instruction within its kernel.
using SiteId = uint16_t;
inline constexpr size_t kMostSites = 1 << 14;

/// Within its team.
using ThreadId = uint32_t;
inline constexpr int kThreadShift = 14;
inline constexpr Stamp kThreadBits = Stamp{1023} << kThreadShift;

/// The crowd stands for accesses like this one that there was no room for, and says where they
/// came from. Those of a warp or a team were made since the same barrier, and in no later epoch.
inline constexpr Stamp kCrowdOfWarp = 1 << 24;
inline constexpr Stamp kCrowdOfTeam = 2 << 24;
inline constexpr Stamp kCrowdOfLaunch = 3 << 24;

constexpr Stamp make_stamp(Epoch epoch, ThreadId thread, SiteId site) {
  return epoch | Stamp{thread} << kThreadShift | site;
}
constexpr Epoch epoch_of(Stamp stamp) { return stamp & -kTick; }
constexpr Stamp crowd_of(Stamp stamp) { return stamp & kCrowdOfLaunch; }
constexpr ThreadId thread_of(Stamp stamp) { return (stamp & kThreadBits) >> kThreadShift; }
constexpr SiteId site_of(Stamp stamp) { return stamp & (kMostSites - 1); }

/// The accesses of each use have their own stamps, so that one never hides another.
enum class Use : uint8_t {
  kRead,
  kWrite,
  kAtomicRead,
  kAtomicWrite,
  /// Atomic only for the threads of one team.
  kTeamAtomicRead,
  kTeamAtomicWrite,
};
inline constexpr size_t kUses = 6;

constexpr bool is_write(Use use) { return static_cast<int>(use) % 2 != 0; }
constexpr bool is_atomic(Use use) { return use >= Use::kAtomicRead; }
constexpr bool is_team_atomic(Use use) { return use >= Use::kTeamAtomicRead; }

/// Whether accesses of these uses to the same bytes need an order. Two atomic ones need it only if
/// they are of different teams.
constexpr bool may_conflict(Use a, Use b) {
  return (is_write(a) || is_write(b)) &&
         (!is_atomic(a) || !is_atomic(b) || is_team_atomic(a) || is_team_atomic(b));
}

}  // namespace tenure::check
