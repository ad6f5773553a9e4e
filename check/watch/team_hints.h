#pragma once

// What a checking build tells of one team, and OpenMP's rules for its barriers and locks.

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "check/order/team_order.h"
#include "check/words/sites.h"
#include "devicertl/checking/hints.h"

namespace tenure::check {

/// The locks of one launch that are held, by their keys. Thread-safe.
class HeldLocks {
 public:
  struct Holder {
    Actor actor;
    bool has_team_ended = false;
  };

  void take(uint64_t key, Actor holder);
  void give_back(uint64_t key);
  void end_team(uint64_t team);
  std::optional<Holder> find(uint64_t key) const;

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, Holder> holders_;
};

/// One worker's.
class TeamHints {
 public:
  /// What a thread's accesses are, until it says otherwise.
  struct Manner {
    /// The runtime's own, which are not checked.
    bool is_unseen = false;
    /// An encoded hints::Atomic, or zero.
    hints::Value atomic = 0;
    Scope scope = Scope::kDevice;
    uint64_t fresh_bytes = 0;

    bool operator==(const Manner&) const = default;
  };

  TeamHints(TeamOrder& order, HeldLocks& locks) : order_(order), locks_(locks) {}

  void begin_team();
  void end_team();

  /// `step` has stored `values`, by lane, in the element for `hint`. After a finding the team
  /// would hang, or go on with a damaged stack.
  [[nodiscard]] std::optional<Finding> take(hints::Hint hint, const WarpStep& step,
                                            const std::byte* values, const Team& team);

  /// The lanes whose accesses are in no way special.
  LaneSet ordinary_lanes(uint32_t warp) const {
    return ~(warps_[warp].in_runtime | warps_[warp].announced);
  }
  Manner manner_of(uint32_t warp, unsigned lane) const;
  /// Those of `lanes` that have the manner of the first.
  LaneSet lanes_like_first(uint32_t warp, LaneSet lanes) const;
  /// Those lanes have made the one access that their fresh bytes or their scope were for.
  void use_up(uint32_t warp, LaneSet lanes);
  bool is_any_in_runtime() const {
    return std::ranges::any_of(warps_, [](const Warp& warp) { return warp.in_runtime != 0; });
  }
  bool holds_a_lock(uint32_t warp, unsigned lane) const {
    return locks_held_ != 0 && threads_[order_.thread_at(warp, lane)].locks != 0;
  }

 private:
  /// What nearly every kernel tells is kept by the warp, so that it takes no loop over lanes.
  struct Warp {
    /// Those whose depth is not zero. Every access asks, so it is kept ready.
    LaneSet in_runtime = 0;
    /// How often each has entered the runtime and not left. Element i holds bit i of every lane's
    /// count, so that all lanes count at once.
    std::array<LaneSet, 4> depth{};
    /// Those whose Thread has a manner.
    LaneSet announced = 0;
    LaneSet at_barrier = 0;
  };
  struct Thread {
    Manner manner;
    uint32_t locks = 0;
  };
  struct Barrier {
    hints::Value name = 0;
    Actor first;
    CodeAddress code = 0;
    uint32_t arrivals = 0;
  };
  /// A hint of some lanes, with one value.
  struct Call {
    const WarpStep step;
    const Team& team;
    hints::Value value;
  };

  std::optional<Finding> take(hints::Hint hint, const Call& call);
  std::optional<Finding> take_from_one(hints::Hint hint, const Call& call);
  void enter_runtime(const WarpStep& step);
  void leave_runtime(const WarpStep& step);
  std::optional<Finding> arrive(const Call& given, hints::Barrier barrier);
  Finding leave_local_variable(const Call& call) const;
  std::optional<Finding> wait_for_lock(const Call& call);
  ThreadId thread_of(const Call& call) const {
    return order_.thread_at(call.step.warp, first_of(call.step.lanes));
  }
  Thread& change_thread(uint32_t warp, unsigned lane);
  Actor actor_of(const Call& call) const;
  void update_announced(uint32_t warp, unsigned lane);

  TeamOrder& order_;
  HeldLocks& locks_;
  std::vector<Warp> warps_;
  /// Empty until one of them has something to keep.
  std::vector<Thread> threads_;
  uint32_t locks_held_ = 0;
  Barrier barrier_;
};

MemoryOrder memory_order_of(hints::Order order);

}  // namespace tenure::check
