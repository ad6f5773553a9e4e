#pragma once

// What orders the accesses of one launch.
//
// Compilers leave little of the source's memory orders in the instructions: a release may show no
// fence at all, a lock may be a bare compare-and-swap, and one lane may act for its whole warp. So
// the rules err towards order, and work on whole warps:
//
// - Every atomic write *publishes* what its warp has done, and what the team did before its last
//   barrier.
// - A warp *acquires* all that has been published so far when it takes a lock, makes an acquiring
//   access, or comes to a fence after an atomic read. A barrier shares that with the team.
// - Two accesses under one lock are ordered, and two under different locks are not.
//
// One counter of acquisitions then does the work of a vector clock.

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "sim/checks/work_history.h"

namespace tenure::sim::checks {

/// Thread-safe.
class Publications {
 public:
  /// What one warp had done by some moment.
  struct Entry {
    uint64_t acquisitions = 0;  ///< So far. Only later ones see it.
    Time warp_until = 0;
    Time team_until = 0;
  };

  class OfTeam {
   public:
    void add(uint32_t warp, Entry entry);
    bool covers(Stamp stamp, uint32_t warp, uint64_t acquisition) const;

   private:
    mutable std::mutex mutex_;
    /// By warp, oldest first. Entries that no longer fit are dated earlier, which hides races.
    std::vector<std::array<Entry, 4>> entries_;
  };

  OfTeam& of_team(uint64_t team);
  const OfTeam* find(uint64_t team) const;

  /// The first locks that are met get a bit each. Later ones share them.
  LockSet bit_of(Address lock);
  /// An OpenMP lock whose holder has ended.
  void abandon(Address lock);
  bool is_abandoned(Address lock) const;

  std::atomic<uint64_t> acquisitions = 0;
  std::atomic<LockSet> taken_locks = 0;
  /// OpenMP's, and those that have been given back, unlike a flag that is claimed once.
  std::atomic<LockSet> proven_locks = 0;

 private:
  mutable std::mutex mutex_;
  std::unordered_map<uint64_t, OfTeam> teams_;
  std::vector<Address> first_locks_;
  std::set<Address> abandoned_locks_;
};

/// Enough to judge most stamps with three comparisons.
struct Horizon {
  Time settled = 0;  ///< Earlier stamps are ordered before everything here.
  Time era_begin = 0;
  Time since_barrier = 0;  ///< Within the era.
  /// Any later stamp from outside the era is another team's, and no earlier launch is in doubt.
  bool is_simple = true;

  constexpr bool is_in_era(Stamp stamp) const { return era_of(stamp) == era_begin; }
};

/// Why an earlier access is not ordered before this one.
enum class Disorder : uint8_t { kNone, kSameTeam, kOtherTeam, kOtherKernel, kOtherLock };

/// What is known of a word that a thread has turned from zero to one.
enum class LockKind : uint8_t {
  kOpenMp,
  kUnknown,  ///< There is no source to ask.
  kClaim,    ///< The program's own statement. It counts as a lock once it has been given back.
};

/// The time and the knowledge of the team that a worker is running.
class TeamOrder {
 public:
  TeamOrder(WorkHistory& history, LaunchPtr launch, Publications& publications);

  void begin_team(uint64_t team);
  void end_team();

  void barrier();
  void sync_warp(uint32_t warp);
  void fence(uint32_t warp);
  /// Call tick() once the access that publishes has been stamped.
  void publish(uint32_t warp);
  void tick();
  void acquire(uint32_t warp);
  /// The next fence will acquire. Where stores do not show that they are atomic, a load may have
  /// seen one that published nothing, so it takes everything on trust.
  void note_atomic_read(uint32_t warp, bool is_load);

  void take_lock(uint32_t warp, unsigned lane, Address address, LockKind kind);
  /// Of an OpenMP lock that the lane has failed to take.
  bool is_held_for_ever(uint32_t warp, unsigned lane, Address address) const;
  bool has_been_a_lock(Address address) const;
  /// Gives back the locks that `access` writes to. True if there were any.
  bool drop_locks(const WarpAccess& access);
  LockSet locks(uint32_t warp) const { return warps_[warp].locks; }

  /// `now` is a stamp of this team.
  Disorder judge(Stamp earlier, Stamp now, MemorySpace space);
  /// Whether accesses that a flag stands for may be ordered before `warp`'s, for all that is known.
  bool may_follow_others(Stamp flagged, uint32_t warp) const;
  /// `earlier` is a stamp of this launch.
  bool are_under_other_locks(Stamp earlier, LockSet mine) const;
  bool is_own(Stamp stamp) const;
  bool is_since_barrier(Stamp stamp) const { return stamp >= barrier_; }
  std::optional<Author> author_of(Stamp stamp);

  Time now() const { return now_; }
  const Horizon& horizon(MemorySpace space) const { return horizons_[static_cast<int>(space)]; }
  const Author& self() const { return self_; }
  const Launch& launch() const { return *self_.launch; }

 private:
  struct HeldLock {
    Address address;
    unsigned lane;
    LockKind kind;
    LockSet bit;  ///< Zero for what may be no more than a flag.
    bool encloses_another = false;
  };
  struct Warp {
    Time synced = 0;
    uint64_t acquisition = 0;
    /// The team's earlier stamps are ordered, and if it is not zero so are all other teams'.
    Time trusts_until = 0;
    bool has_read = false;
    bool has_loaded = false;
    LockSet locks = 0;
    std::vector<HeldLock> held;

    bool holds(unsigned lane, Address address) const;
    void update_locks();
  };

  void update_horizons();

  WorkHistory& history_;
  Publications& publications_;
  Author self_;
  Publications::OfTeam* published_ = nullptr;
  std::vector<Warp> warps_;
  std::vector<Time> eras_;  ///< Ascending.
  Time now_ = 0;
  Time barrier_ = 0;
  std::array<Horizon, 2> horizons_;
  std::pair<Time, std::optional<Author>> last_author_;
};

}  // namespace tenure::sim::checks
