#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "sim/checks/checker.h"
#include "sim/checks/ordering.h"
#include "sim/checks/races.h"
#include "sim/checks/target.h"
#include "sim/checks/unset.h"

namespace tenure::sim::checks {

/// What the workers of one launch share. Its findings are reported as it finishes. Thread-safe.
class KernelChecks final : public KernelObserver {
 public:
  KernelChecks(Checker& checker, LaunchPtr launch, std::vector<StrayPointer> strays);

  std::unique_ptr<TeamObserver> observe_teams() override;
  Past finish() override;

  // For the workers.

  /// It lasts as long as this object.
  const Target& target_at(Address address);
  void count_team();
  /// False if the launch is to stop.
  bool note_mistake(const Site& site, const WarpStep& step, uint64_t team, const Mistake& mistake,
                    Address address);
  void collect(std::vector<Race> races, std::vector<UnsetUse> unset_uses,
               std::vector<Finding> findings);

  WorkHistory& history() { return checker_.history(); }
  const LaunchPtr& launch() const { return launch_; }
  Publications& publications() { return publications_; }

 private:
  using Clock = std::chrono::steady_clock;

  Target make_target(Address address);
  void check_recent_copies(Shadow& shadow);

  Checker& checker_;
  const LaunchPtr launch_;
  const std::vector<StrayPointer> strays_;
  Publications publications_;
  std::atomic<uint64_t> teams_begun_ = 0;
  const Clock::time_point start_ = Clock::now();
  std::atomic<Clock::duration> next_progress_ = Clock::duration(std::chrono::seconds(1));

  std::mutex mutex_;
  std::map<Address, Target> targets_;
  std::map<Address, AllocationPtr> allocations_;
  std::deque<Shadow> host_shadows_;  ///< With unified memory.
  std::vector<Race> races_;
  std::vector<UnsetUse> unset_uses_;
  std::vector<Finding> findings_;
  std::map<std::pair<const Site*, FindingKind>, size_t> mistakes_;  ///< Indices of findings.
  uint64_t mistake_count_ = 0;
  bool was_stopped_ = false;
};

}  // namespace tenure::sim::checks
