#pragma once

// Happens-before, as the threads of one team know it.
//
// A thread follows its own accesses, those of its team before the last barrier, and those of
// launches that its own follows. That settles nearly everything, with a few comparisons. Whatever
// else orders threads (a lock, a release that is read, a barrier for part of the team) gives them
// clocks.

#include <array>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "check/order/history.h"
#include "check/order/shadow.h"

namespace tenure::check {

/// What can be told of a stamp in the launch's own layer by comparing it.
struct Horizon {
  /// Earlier stamps are ordered before all that the team does.
  Epoch settled = 0;
  /// From `settled` up to here, each kTeamEpochs are another team's.
  Epoch plain_end = 0;
  /// The team's first epochs, and those that it is using now. Mostly they are the same.
  Epoch home = 0;
  Epoch own_begin = 0;
  Epoch own_end = 0;
  Epoch barrier = 0;

  constexpr bool is_own(Stamp stamp) const { return (own_begin <= stamp) & (stamp < own_end); }

  /// Whether the access `mine` surely follows `old` and its crowd.
  constexpr bool is_before(Stamp old, Stamp mine) const {
    const bool is_mine = ((old ^ mine) & (kThreadBits | kCrowdOfLaunch)) == 0;
    const bool is_behind_barrier = (old < barrier) & (crowd_of(old) != kCrowdOfLaunch);
    return (old < settled) | (is_own(old) & (is_mine | is_behind_barrier));
  }

  /// Whether the stamp's team can be told from the stamp alone.
  constexpr bool is_plain(Stamp stamp) const {
    return is_own(stamp) | ((stamp < plain_end) & ((stamp & -kTeamEpochs) != home));
  }
};

/// One worker's, for the teams of one launch that it runs one after another.
class TeamOrder {
 public:
  TeamOrder(History& history, LaunchPtr launch);

  void begin_team(uint64_t team);

  // What the team's threads do.

  /// All of them have met.
  void barrier();
  /// Some have met. Both are by warp, and those that wait are among those that have arrived.
  void barrier(std::span<const LaneSet> arrived, std::span<const LaneSet> waiting);
  void sync_warp(uint32_t warp, LaneSet lanes);
  /// A lock excludes only within its team.
  void lock(ThreadId thread, uint64_t key);
  void unlock(ThreadId thread, uint64_t key);
  void fence(ThreadId thread, Ordering ordering);
  /// Its relaxed writes no longer release anything in that scope, or in a wider one.
  void forget_fences(ThreadId thread, Scope scope);
  /// The thread has read the value that ends this sequence.
  void read_from(const ReleaseSequence& sequence, ThreadId thread, Ordering ordering);
  /// Whether an atomic write would have anything to pass on to its readers.
  bool has_release(ThreadId thread, Ordering ordering) const;
  void release_to(ReleaseSequence& sequence, ThreadId thread, Ordering ordering);
  void note_access(uint32_t warp, LaneSet lanes) { active_[warp] |= lanes; }
  /// Ends the epoch.
  void tick();

  // What they know.

  enum class Answer { kYes, kNo, kForgotten };
  /// Whether `thread` follows the access that made the stamp.
  Answer follows(ThreadId thread, Stamp stamp);
  /// Whether it surely follows all of the stamp's crowd too.
  bool follows_crowd(ThreadId thread, Stamp stamp);
  /// Clocks and the order of launches are kept apart, so neither knows of a chain that needs both.
  bool may_follow_by_relay(Stamp stamp);
  /// The lanes that know more than the horizon does.
  LaneSet lanes_with_clocks(uint32_t warp) const {
    return shared_clock_.is_empty() ? with_clocks_[warp] : ~LaneSet{0};
  }
  bool has_fenced() const { return has_fenced_; }
  bool is_own(Stamp stamp) const;
  std::optional<Author> author_of(Stamp stamp);

  ThreadId thread_at(uint32_t warp, unsigned lane) const {
    return warp * launch().warp_size + (launch().warps_are_threads ? 0 : lane);
  }
  Epoch now() const { return now_; }
  const Horizon& horizon() const { return horizon_; }
  /// For memory that holds no stamps but this team's.
  Horizon private_horizon() const;
  const Author& self() const { return self_; }
  const Launch& launch() const { return *self_.launch; }

 private:
  /// What a thread had done and heard at one moment. Making a clock of it is put off, since most
  /// fences are never read from.
  struct View {
    Clock heard;
    Epoch barrier = 0;
    Epoch until = 0;  ///< Zero if there is no view.
  };
  struct Thread {
    Clock clock;
    /// By Scope: what relaxed writes release after a fence, and what a fence acquires after
    /// relaxed reads.
    std::array<View, 2> fenced;
    std::array<Clock, 2> pending;
    /// Its clock may hold more than the next barrier makes known anyway.
    bool knows_other_teams = false;
  };

  Thread& state_of(ThreadId thread);
  void acquire(ThreadId thread, const Clock& clock, Scope scope);
  View take_view(ThreadId thread);
  Clock clock_of(const View& view, ThreadId thread) const;
  /// Gives what those lanes know, and have done before now.
  Clock gather(uint32_t warp, LaneSet lanes, bool& knows_other_teams) const;
  LaneSet known_lanes(ThreadId thread, Clock::Warp warp, Stamp stamp) const;
  bool knows_all_of(ThreadId thread, Epoch team, Stamp stamp) const;

  History& history_;
  Author self_;
  Epoch now_ = 0;
  Horizon horizon_;
  /// The team's epochs, ascending.
  std::vector<std::pair<Epoch, Epoch>> spans_;
  std::optional<History::Span> last_span_;

  /// What all the threads know of other teams.
  Clock shared_clock_;
  /// Empty until one of them synchronises other than by a barrier for all.
  std::vector<Thread> threads_;
  bool has_fenced_ = false;
  std::unordered_map<uint64_t, Thread> locks_;
  /// By warp.
  std::vector<LaneSet> with_clocks_;
  std::vector<LaneSet> active_;  ///< Those that have accessed memory since the last barrier.
};

}  // namespace tenure::check
