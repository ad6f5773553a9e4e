#pragma once

// The most order that a plain build's atomics could have been meant to give.
//
// Compilers leave little of a memory order in the instructions: a release may show no fence at all,
// a lock may be a bare compare-and-swap, and one lane may act for its whole warp. So here every
// atomic write *publishes* what its warp has done, and what its team did before the last barrier.
// A warp that reads a variable atomically *hears* all that had been published, by anyone, when that
// variable was last written. One counter of moments then does the work of a vector clock.
//
// This never makes two accesses ordered. It only says which conflicts the binary does not prove.

#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "check/events/observer.h"
#include "check/order/team_order.h"

namespace tenure::check {

/// Rises whenever a warp hears something.
using Moment = uint64_t;

/// The atomic writes of one driver's kernels. Thread-safe.
class AtomicTraffic {
 public:
  Moment now() const { return now_; }
  /// What is published from now on has not been heard by anyone.
  void advance() { ++now_; }
  /// When the variable was last written. Variables share these, which can only excuse more.
  std::atomic<Moment>& last_write(uint64_t variable) {
    return last_writes_[variable * 0x9E37'79B9'7F4A'7C15 >> 52];
  }

 private:
  std::atomic<Moment> now_ = 1;
  std::array<std::atomic<Moment>, 1 << 12> last_writes_{};
};

/// What the teams of one launch have published. Thread-safe.
class Publications {
 public:
  /// What the warp did before `warp_until`, and its team before `team_until`.
  void add(uint64_t team, uint32_t warp, Epoch warp_until, Epoch team_until, Moment moment);
  /// Whether the access, by that warp, was published at `heard` or before.
  bool has(uint64_t team, uint32_t warp, Stamp stamp, Moment heard) const;

 private:
  /// Both parts ascend.
  using Log = std::vector<std::pair<Epoch, Moment>>;
  struct OfTeam {
    Log of_all;
    std::vector<Log> of_warps;
  };

  mutable std::mutex mutex_;
  std::unordered_map<uint64_t, OfTeam> teams_;
};

/// One worker's.
class HiddenOrder {
 public:
  HiddenOrder(AtomicTraffic& traffic, Publications& publications, TeamOrder& order,
              HiddenFacts hides);

  void begin_team();
  void barrier();
  void fence(uint32_t warp);
  /// An update that gives its old value back may have been meant to acquire, whatever it shows.
  void atomic_read(const WarpAccess& access, bool is_update);
  void atomic_write(const WarpAccess& access);
  /// The warp has read, perhaps atomically, what a plain-looking store wrote. Such a store has
  /// published nothing, so the warp takes all that came before on trust.
  void read_hidden_flag(uint32_t warp);

  bool may_follow(uint32_t warp, const Author& author, Stamp stamp) const;

 private:
  struct Warp {
    std::array<Moment, 2> heard{};  ///< By Scope.
    /// For the next fence.
    Moment pending = 0;
    Epoch trusts_team_until = 0;
    bool trusts_device = false;
    bool has_read_hidden_flag = false;
  };

  uint64_t variable_at(const WarpAccess& access, unsigned lane) const;

  AtomicTraffic& traffic_;
  Publications& publications_;
  TeamOrder& order_;
  const HiddenFacts hides_;
  std::vector<Warp> warps_;
};

}  // namespace tenure::check
