#pragma once

#include <array>
#include <optional>

#include "check/data/nan.h"
#include "check/data/stale.h"
#include "check/data/unset.h"
#include "check/excuses/doubts.h"
#include "check/watch/kernel_checks.h"
#include "check/watch/race_collector.h"
#include "check/watch/spin_locks.h"

namespace tenure::check {

/// Finds the site and the target of each access of one worker, and passes it to the checks.
class TeamChecks final : public TeamObserver {
 public:
  explicit TeamChecks(KernelChecks& kernel);
  ~TeamChecks() override;

  void begin_team(uint64_t index, Team& team) override;
  bool may_go_on() override;
  void end_team() override;
  void begin_atomic(const WarpAccess& access, Access kind) override;
  bool load(const WarpAccess& access) override;
  void update(const WarpAccess& access, UpdateOutcome outcome) override;
  bool store(const WarpAccess& access) override;
  void compute_with_unset(const WarpStep& step) override;
  bool watches_floats() const override { return nan_.has_value(); }
  void compute_floats(const WarpStep& step, const FloatValues& values) override;
  void fence(const WarpStep& step, Ordering ordering) override;
  void sync_warp(uint32_t warp, LaneSet lanes) override;
  void barrier() override;
  void barrier(std::span<const LaneSet> arrived, std::span<const LaneSet> waiting) override;
  bool mistake(const WarpStep& step, const Mistake& mistake, Address address) override;

 private:
  /// What an instruction met last.
  struct Memo {
    CodeAddress code = 0;
    const Site* site = nullptr;
    const Target* target = nullptr;
    Address address = 0;
    uint32_t warp = 0;
  };
  /// A warp's latest plain load.
  struct LastLoad {
    const Site* site = nullptr;
    unsigned lane = 0;
    Address address = 0;
  };

  /// Calls `check(touch, is_seen)` for each group of lanes with one target and one manner. The
  /// touch has the access as the source meant it. The result is the lanes that it was called for.
  template <class Check>
  LaneSet for_each_touch(const WarpAccess& access, Access kind, const Check& check);
  template <class Check>
  LaneSet for_each_target(const WarpAccess& access, const Site* site, const Check& check);
  Memo& memo_of(const WarpAccess& access);
  const Site& site_of(const WarpAccess& access);
  void count_repeats(const WarpAccess& access, Memo& memo);
  const Target& shared_target();
  void renew(const Touch& touch, uint64_t bytes);
  void check_order(const Touch& touch, Access kind, LaneSet writing_lanes);
  void note_shape(const Touch& touch) const;
  void take_hint(const WarpAccess& access);
  LaneSet seen_lanes(uint32_t warp, LaneSet lanes) const;

  KernelChecks& kernel_;
  Team* team_ = nullptr;
  TeamOrder order_;
  // A checking build has the first of these, and a plain build the others.
  std::optional<TeamHints> hints_;
  std::optional<HiddenOrder> hidden_;
  std::optional<Doubts> doubts_;
  std::optional<SpinLocks> spin_locks_;  ///< For CUDA's PTX.
  RaceCollector races_;
  UnsetCheck unset_;
  StaleCheck stale_;
  std::optional<NanCheck> nan_;
  std::unique_lock<std::mutex> atomics_;

  std::array<Memo, 512> memos_;
  std::vector<LastLoad> last_loads_;  ///< By warp.
  std::optional<Watched> shared_memory_;
  Target shared_target_;
  bool is_shared_fresh_ = false;
  /// How often, in a row, a warp has gone where it went last time at that instruction.
  uint32_t repeats_ = 0;
};

}  // namespace tenure::check
