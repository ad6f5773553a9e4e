#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "check/data/target.h"
#include "check/data/unset.h"
#include "check/excuses/excuses.h"
#include "check/report/interruption.h"
#include "check/watch/checker.h"
#include "check/watch/team_hints.h"

namespace tenure::check {

/// What the workers of one launch share. Its findings are reported as it finishes. Thread-safe.
class KernelChecks final : public KernelObserver {
 public:
  KernelChecks(Checker& checker, const KernelLaunch& kernel, std::shared_ptr<NamedLaunch> launch,
               std::vector<StrayPointer> strays);

  std::unique_ptr<TeamObserver> observe_teams() override;
  bool is_stopped() const override { return was_stopped_ || interruption::is_pending(); }
  Past finish(bool has_faulted) override;

  // For the workers.

  /// It lasts as long as this object, and its contents are Watched.
  const Target& target_at(Address address);
  void count_team();
  /// A team reads the same addresses again and again.
  void note_polling();
  /// False if the launch is to stop.
  bool note_mistake(const Actor& actor, LaneSet lanes, const Mistake& mistake, Address address);
  /// For a finding after which the launch would hang.
  void stop_with(Finding finding);
  void note_positions(uint64_t team, std::span<const Team::Position> positions);
  void collect(std::vector<Race> races, std::vector<UnsetUse> unset_uses,
               std::vector<Finding> findings);

  Checker& checker() { return checker_; }
  const std::shared_ptr<NamedLaunch>& launch() const { return launch_; }
  /// Where a checking build stores its hints. Unset for a plain build.
  std::optional<Address> hints() const { return hints_; }
  /// Whether it lies in what a checking build's local variables start as.
  bool is_source_of_unset(Address address) const {
    return unset_source_ && address - *unset_source_ < hints::kUnsetBytes;
  }
  const PlainCode& code() const { return code_; }
  Publications& publications() { return publications_; }
  HeldLocks& held_locks() { return held_locks_; }

 private:
  using Timer = std::chrono::steady_clock;

  Target make_target(Address address);
  void report_findings();
  void settle_results();
  /// Whether it is of a `nowait` construct whose end the host is awaiting. See tasks/task_tool.h.
  bool holds_host_up() const;
  /// What it has touched through unified memory.
  void tell_of_host_memory();

  const interruption::Deferral deferral_;
  Checker& checker_;
  const std::shared_ptr<NamedLaunch> launch_;
  const std::vector<StrayPointer> strays_;
  const std::optional<Address> hints_;
  const std::optional<Address> unset_source_;
  const PlainCode code_;
  Publications publications_;
  HeldLocks held_locks_;
  std::atomic<bool> was_stopped_ = false;
  std::atomic<bool> is_polling_ = false;
  // These three serve only the line that shows progress.
  std::atomic<uint64_t> teams_begun_ = 0;
  const Timer::time_point start_ = Timer::now();
  std::atomic<Timer::duration> next_progress_ = Timer::duration(std::chrono::seconds(1));

  std::mutex mutex_;
  std::map<Address, Target> targets_;
  /// By base. The allocations are held, in case the program frees them meanwhile.
  std::map<Address, std::pair<Watched*, std::optional<Allocation>>> touched_;
  std::vector<Race> races_;
  std::vector<UnsetUse> unset_uses_;
  std::vector<Finding> findings_;
  std::map<std::pair<const Site*, FindingKind>, size_t> mistakes_;  ///< Indices of findings.
  uint64_t mistake_count_ = 0;
  std::map<uint64_t, std::string> positions_;  ///< By team.
};

}  // namespace tenure::check
