#include "sim/checks/kernel_checks.h"

#include <fmt/core.h>

#include <utility>

#include "check/report/findings.h"
#include "sim/checks/stale.h"
#include "sim/checks/team_checks.h"
#include "sim/checks/vetted.h"

namespace tenure::sim::checks {
namespace {

/// A thread that goes on with zeros may never end.
constexpr uint64_t kMostMistakes = 20'000;
constexpr uint64_t kHostStretch = 64 << 10;

bool stops_launch(FindingKind kind) {
  return kind == FindingKind::kBarrier || kind == FindingKind::kStackOverflow ||
         kind == FindingKind::kMisaligned;
}

}  // namespace

KernelChecks::KernelChecks(Checker& checker, LaunchPtr launch, std::vector<StrayPointer> strays)
    : checker_(checker), launch_(std::move(launch)), strays_(std::move(strays)) {}

std::unique_ptr<TeamObserver> KernelChecks::observe_teams() {
  return std::make_unique<TeamChecks>(*this);
}

const Target& KernelChecks::target_at(Address address) {
  const std::lock_guard lock(mutex_);
  if (const auto after = targets_.upper_bound(address);
      after != targets_.begin() && std::prev(after)->second.holds(address, 1))
    return std::prev(after)->second;
  Target target = make_target(address);
  return targets_.emplace(target.begin, std::move(target)).first->second;
}

Target KernelChecks::make_target(Address address) {
  const AllocationPtr allocation = checker_.memory().find(address);
  if (!allocation) {
    const Address begin = address / kHostStretch * kHostStretch;
    return {begin, kHostStretch,
            &host_shadows_.emplace_back(begin, kHostStretch, reinterpret_cast<std::byte*>(begin),
                                        Shadow::Contents::kSet)};
  }
  const Mappings::Stretch stretch = checker_.mappings().around(address);
  const Address begin = std::max(stretch.begin, allocation->base);
  Target target{begin, std::min(stretch.end, allocation->base + allocation->bytes) - begin};
  if (!allocation->writable)
    return target;
  allocations_[allocation->base] = allocation;
  target.shadow = &checker_.shadow_of(*allocation);
  target.mapping = stretch.mapping;
  if (target.mapping)
    target.shadow->is_mapped = true;
  target.vetted = std::make_shared<VettedBytes>(target, *launch_);
  if (target.mapping && begin == stretch.begin && findings::is_wanted(FindingKind::kStale))
    compare_with_host(target);
  return target;
}

void KernelChecks::count_team() {
  using namespace std::chrono_literals;
  const uint64_t done = teams_begun_.fetch_add(1, std::memory_order_relaxed);
  const Clock::duration elapsed = Clock::now() - start_;
  if (elapsed < next_progress_.load(std::memory_order_relaxed))
    return;
  next_progress_ = elapsed + 200ms;
  findings::show_progress(fmt::format("checking {}: team {} of {}, {} s", launch_->sites->title(),
                                      done + 1, launch_->teams.volume(), elapsed / 1s));
}

bool KernelChecks::note_mistake(const Site& site, const WarpStep& step, uint64_t team,
                                const Mistake& mistake, Address address) {
  Finding finding = finding_for(mistake, launch_->sites->title());
  const std::lock_guard lock(mutex_);
  was_stopped_ |= stops_launch(finding.kind) || ++mistake_count_ >= kMostMistakes;
  if (const auto known = mistakes_.find({&site, finding.kind}); known != mistakes_.end()) {
    findings_[known->second].count += std::popcount(step.lanes);
    return !was_stopped_;
  }
  // A wrong load gives zero, which may be taken for a pointer.
  if (finding.kind == FindingKind::kNullPointer && !mistakes_.empty())
    return !was_stopped_;
  mistakes_[{&site, finding.kind}] = findings_.size();

  const Whereabouts& where = launch_->sites->locate(site);
  const std::vector<Finding::Note> nearby = std::exchange(finding.notes, {});
  finding.location = where.place;
  finding.count = std::popcount(step.lanes);
  where.explain_in(finding, "by " + launch_->name_thread(team, step.warp * launch_->warp_size +
                                                                   std::countr_zero(step.lanes)));
  finding.notes.insert(finding.notes.end(), nearby.begin(), nearby.end());
  name_faulty_address(finding, address, checker_.memory(), checker_.mappings(), strays_);
  findings_.push_back(std::move(finding));
  return !was_stopped_;
}

void KernelChecks::collect(std::vector<Race> races, std::vector<UnsetUse> unset_uses,
                           std::vector<Finding> findings) {
  const std::lock_guard lock(mutex_);
  std::ranges::move(races, std::back_inserter(races_));
  std::ranges::move(unset_uses, std::back_inserter(unset_uses_));
  std::ranges::move(findings, std::back_inserter(findings_));
}

void KernelChecks::check_recent_copies(Shadow& shadow) {
  std::unique_lock lock(shadow.mutex);
  std::vector<RecentCopy> unordered;
  // A later copy has looked at the stamps that there were by then, and counts those again.
  std::ranges::copy_if(shadow.recent_copies, std::back_inserter(unordered),
                       [&](const RecentCopy& copy) { return !launch_->after.contains(copy.work); });
  lock.unlock();
  for (const RecentCopy& copy : unordered)
    check_copy_for_races(shadow, copy, checker_.mappings(), history(), launch_->begin,
                         [&](const Launch& launch) { return &launch == launch_.get(); });
}

Past KernelChecks::finish() {
  if (Clock::now() - start_ >= std::chrono::seconds(1))
    findings::show_progress("");
  for (const auto& [base, allocation] : allocations_)
    check_recent_copies(checker_.shadow_of(*allocation));
  // One finding for a line that the compiler has made many instructions of.
  findings::report_all(std::move(findings_));
  report_unset_uses(std::move(unset_uses_));
  report_races(std::move(races_));
  if (was_stopped_)
    checker_.assume_all_set();
  checker_.let_others_overtake(launch_->sites->held_launches);
  history().end_launch();
  Past past = launch_->after;
  past.add(launch_->work);
  return past;
}

}  // namespace tenure::sim::checks
