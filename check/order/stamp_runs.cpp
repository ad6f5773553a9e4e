#include "check/order/stamp_runs.h"

// A sanitizer is not ready when the loader chooses between clones.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define TENURE_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#else
#define TENURE_VECTORISED
#endif

namespace tenure::check {
namespace {

constexpr Stamp stamp_at(const StampRun& run, size_t cell) {
  return run.first + static_cast<Stamp>(cell >> run.cells_per_thread_log2 << kThreadShift);
}

/// How old stamps stand to those of a run. Each is worse than the one before.
enum class Age { kSettled, kBefore, kInDoubt };

/// `stamps` may be null.
[[gnu::always_inline]] inline Age age_of(const Stamp* stamps, const StampRun& run,
                                         const Horizon& horizon) {
  if (stamps == nullptr)
    return Age::kSettled;
  stamps += run.first_cell;
  Stamp recent = 0;
  for (size_t i = 0; i < run.cells; ++i)
    recent |= Stamp{stamps[i] >= horizon.settled};
  if (recent == 0)
    return Age::kSettled;
  Stamp doubts = 0;
  for (size_t i = 0; i < run.cells; ++i)
    doubts |= Stamp{!horizon.is_before(stamps[i], stamp_at(run, i))};
  return doubts == 0 ? Age::kBefore : Age::kInDoubt;
}

[[gnu::always_inline]] inline Age age_of(const Plane& plane, const StampRun& run,
                                         const Horizon& horizon) {
  return std::max(age_of(plane.firsts.get(), run, horizon),
                  age_of(plane.seconds.get(), run, horizon));
}

[[gnu::always_inline]] inline Stamping add_to_others(Stamp* __restrict firsts,
                                                     Stamp* __restrict seconds, const StampRun& run,
                                                     const Horizon& horizon) {
  Stamp doubts = 0;
  for (size_t i = 0; i < run.cells; ++i)
    doubts |= Stamp{!horizon.is_plain(firsts[i])} | Stamp{!horizon.is_plain(seconds[i])};
  if (doubts != 0)
    return Stamping::kInDoubt;

  Stamp common_crowd = kCrowdOfLaunch;
  for (size_t i = 0; i < run.cells; ++i) {
    const Cell old{firsts[i], seconds[i]};
    const Stamp mine = stamp_at(run, i);
    const bool is_first_own = horizon.is_own(old.first);
    const bool are_both_own = is_first_own & horizon.is_own(old.second);
    const Cell cell = remember(
        old, mine,
        {.follows_first = horizon.is_before(old.first, mine),
         .follows_second = horizon.is_before(old.second, mine),
         .are_of_one_team =
             static_cast<bool>(are_both_own | (((old.first ^ old.second) & -kTeamEpochs) == 0)),
         .shares_team_with_second = horizon.is_own(old.second),
         .shares_warp_with_second = ((old.second ^ mine) & run.warp_bits) == 0});
    firsts[i] = cell.first;
    seconds[i] = cell.second;
    common_crowd &= cell.second;
  }
  return common_crowd == kCrowdOfLaunch ? Stamping::kCrowded : Stamping::kDone;
}

[[gnu::always_inline]] inline Stamping stamp_cells(Page& page, Use use, const StampRun& run,
                                                   const Horizon& horizon) {
  Plane& plane = page.layers.front()[use];
  if (!plane.firsts)
    plane.firsts = page.make_stamps();
  Stamp* const firsts = &plane.firsts[run.first_cell];
  if (may_conflict(use, use) || age_of(plane, run, horizon) != Age::kInDoubt) {
    // The seconds can stay, since whatever follows the new stamps follows them.
    for (size_t i = 0; i < run.cells; ++i)
      firsts[i] = stamp_at(run, i);
    return Stamping::kDone;
  }
  if (!plane.seconds)
    plane.seconds = page.make_stamps();
  return add_to_others(firsts, &plane.seconds[run.first_cell], run, horizon);
}

}  // namespace

TENURE_VECTORISED Stamping stamp_run(Page& page, Use use, const StampRun& given_run,
                                     const Horizon& given_horizon) {
  // The stamps cannot alias copies.
  const StampRun run = given_run;
  const Horizon horizon = given_horizon;
  Layer& layer = page.layers.front();
  Age rivals = Age::kSettled;
  for (size_t other = 0; other < kUses; ++other)
    if (layer.planes[other].firsts && may_conflict(use, static_cast<Use>(other)))
      rivals = std::max(rivals, age_of(layer.planes[other], run, horizon));
  if (rivals == Age::kInDoubt)
    return Stamping::kInDoubt;

  const Stamping outcome = stamp_cells(page, use, run, horizon);
  return outcome == Stamping::kCrowded && rivals != Age::kSettled ? Stamping::kDone : outcome;
}

TENURE_VECTORISED void add_stamps(Page& page, Use use, const StampRun& run,
                                  const Horizon& horizon) {
  stamp_cells(page, use, StampRun(run), Horizon(horizon));
}

}  // namespace tenure::check
