#pragma once

// Plays threads' accesses and synchronisation to the model. No engine or compiler takes part.

#include <deque>
#include <set>

#include "check/order/races.h"

namespace tenure::check {

inline constexpr Ordering kRelaxed{MemoryOrder::kRelaxed};
inline constexpr Ordering kAcquire{MemoryOrder::kAcquire};
inline constexpr Ordering kRelease{MemoryOrder::kRelease};
inline constexpr Ordering kBoth{MemoryOrder::kAcquireRelease};

constexpr Ordering in_team(Ordering ordering) { return {ordering.order, Scope::kTeam}; }

/// What the model said of one instruction.
struct Verdict final : RaceListener {
  void conflict(const Conflict& conflict) override { racing_lanes |= only(conflict.lane); }
  void limit_reached(Limit limit) override { limits.insert(limit); }
  void store(LaneSet lanes) override { stored_lanes |= lanes; }

  bool races() const { return racing_lanes != 0; }
  bool is_clean() const { return !races() && limits.empty(); }

  LaneSet racing_lanes = 0;
  LaneSet stored_lanes = 0;
  std::set<Limit> limits;
};

/// One device with one allocation.
class Script {
 public:
  static constexpr uint64_t kBytes = 4 * kPageBytes;

  explicit Script(uint32_t warp_size = 32) : warp_size_(warp_size) {}

  std::shared_ptr<Launch> begin_launch(const Past& after = {}, uint64_t teams = 4,
                                       uint32_t warps = 4) {
    const auto launch = std::make_shared<Launch>();
    launch->after = after;
    launch->teams = teams;
    launch->threads = warps * warp_size_;
    launch->warp_size = warp_size_;
    return history.begin_launch(launch) ? launch : nullptr;
  }

  /// The result is what follows the launch.
  Past end(Launch& launch) {
    history.end_launch(launch);
    Past past{launch.after.work};
    past.work.add(*launch.id);
    return past;
  }

  TeamOrder& team(const LaunchPtr& launch, uint64_t index) {
    teams_.emplace_back(history, launch).begin_team(index);
    return teams_.back();
  }

  Verdict plain(TeamOrder& team, const LaneAccess& access, Use use) {
    Verdict verdict;
    check_plain(team, shadow, access, use, verdict);
    return verdict;
  }
  Verdict atomic(TeamOrder& team, const LaneAccess& access, Atomicity atomicity) {
    Verdict verdict;
    check_atomic(team, shadow, access, atomicity, verdict);
    return verdict;
  }

  // By one thread.
  LaneAccess by(ThreadId thread, Address address, uint32_t bytes = 4) const {
    return {thread / warp_size_, only(thread % warp_size_), {nullptr, address}, 0, bytes};
  }
  Verdict read(TeamOrder& team, ThreadId thread, Address address, uint32_t bytes = 4) {
    return plain(team, by(thread, address, bytes), Use::kRead);
  }
  Verdict write(TeamOrder& team, ThreadId thread, Address address, uint32_t bytes = 4) {
    return plain(team, by(thread, address, bytes), Use::kWrite);
  }
  Verdict load(TeamOrder& team, ThreadId thread, Address address, Ordering ordering) {
    return atomic(team, by(thread, address), {ordering, true, 0});
  }
  Verdict store(TeamOrder& team, ThreadId thread, Address address, Ordering ordering) {
    return atomic(team, by(thread, address), {ordering, false, ~LaneSet{0}});
  }
  Verdict update(TeamOrder& team, ThreadId thread, Address address, Ordering ordering) {
    return atomic(team, by(thread, address), {ordering, true, ~LaneSet{0}});
  }

  CopyVerdict copy(const Past& after, Use use, uint64_t offset, uint64_t bytes) {
    const Work work{history.number(after.work), after};
    return check_copy(history, shadow, std::make_shared<Copy>(work, offset, bytes, use));
  }

  History history;
  Shadow shadow{kBytes};

 private:
  const uint32_t warp_size_;
  std::deque<TeamOrder> teams_;
};

}  // namespace tenure::check
