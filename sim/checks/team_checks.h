#pragma once

#include <array>
#include <optional>

#include "sim/checks/dropped_barriers.h"
#include "sim/checks/kernel_checks.h"
#include "sim/checks/stale.h"
#include "sim/checks/unset.h"

namespace tenure::sim::checks {

/// Finds the site and the target of each access of one worker, and passes it to the checks.
class TeamChecks final : public TeamObserver {
 public:
  explicit TeamChecks(KernelChecks& kernel);
  ~TeamChecks() override;

  void begin_team(uint64_t index, const Team& team) override;
  void end_team() override;
  bool load(const WarpAccess& access) override;
  void store(const WarpAccess& access) override;
  void begin_atomic(const WarpAccess& access) override;
  std::optional<Mistake> end_atomic(const WarpAccess& access, AtomicOutcome outcome) override;
  void compute_with_unset(const WarpStep& step) override { unset_.compute(step, *team_); }
  void fence(uint32_t warp) override { order_.fence(warp); }
  void sync_warp(uint32_t warp) override { order_.sync_warp(warp); }
  void barrier() override;
  bool mistake(const WarpStep& step, const Mistake& mistake, Address address) override;

 private:
  /// What an instruction met last.
  struct Memo {
    CodeAddress code = 0;
    const Site* site = nullptr;
    const Target* target = nullptr;
  };

  template <class Check>
  void for_each_touch(const WarpAccess& access, Use use, const Check& check);
  /// True if the warp is to be traced.
  bool check_read(const Touch& touch);
  /// As RaceCheck::check().
  uint64_t check_for_races(const Touch& touch);
  /// The result is the lanes that have entered.
  uint64_t take_locks(const Touch& touch, AtomicOutcome outcome, bool acquires);
  bool waits_for_ever(const Touch& touch, AtomicOutcome outcome) const;
  const Target& shared_target();
  bool is_on_barrier_word(const WarpAccess& access) const;

  KernelChecks& kernel_;
  const Team* team_ = nullptr;
  TeamOrder order_;
  RaceCheck races_;
  UnsetCheck unset_;
  StaleCheck stale_;
  std::optional<DroppedBarriers> dropped_barriers_;

  std::array<Memo, 512> memos_;
  std::optional<Shadow> shared_shadow_;
  Target shared_target_;
  bool is_shared_fresh_ = false;
  /// AMD's barrier for part of a team is a counter in shared memory, which the last wave resets
  /// and the others poll with what look like plain accesses.
  std::vector<Address> barrier_words_;
};

}  // namespace tenure::sim::checks
