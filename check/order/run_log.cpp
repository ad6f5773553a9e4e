#include "check/order/run_log.h"

#include <algorithm>

#include "check/order/stamp_runs.h"

namespace tenure::check {
namespace {

/// A table that is read again and again is better off with stamps, which come to say "crowded".
constexpr size_t kMostRuns = kPageBytes / 12;
/// Enough for a grid's interior and each of its edges to have a kernel of its own.
constexpr size_t kMostEarlierLaunches = 8;

constexpr size_t index_of(Use use) { return static_cast<size_t>(use); }

bool overlap(const LoggedRun& a, const LoggedRun& b) { return a.begin < b.end && b.begin < a.end; }

/// Whether each thread of `mine` follows the thread of `old` that accessed its bytes.
bool follows(const LoggedRun& mine, const LoggedRun& old, const Horizon& horizon) {
  if (!overlap(mine, old))
    return true;
  const uint32_t first = std::max(old.begin, mine.begin);
  const auto stamp_at_first = [&](const LoggedRun& run) {
    return run.stamp + (Stamp{(first - run.begin) >> run.bytes_per_thread_log2} << kThreadShift);
  };
  // Runs are aligned, so those of one width keep in step from their first common byte on.
  return old.bytes_per_thread_log2 == mine.bytes_per_thread_log2
             ? horizon.is_before(stamp_at_first(old), stamp_at_first(mine))
             : horizon.is_own(old.stamp) && old.stamp < horizon.barrier;
}

}  // namespace

bool RunLog::add(Page& page, const Launch& launch, Use use, LoggedRun run, const Horizon& horizon) {
  for (const Use other : {Use::kRead, Use::kWrite})
    if (const Runs& runs = latest_[index_of(other)];
        may_conflict(use, other) && runs.launch_begin == launch.begin &&
        !std::ranges::all_of(runs.all,
                             [&](const LoggedRun& old) { return follows(run, old, horizon); }))
      return false;

  Runs& runs = latest_[index_of(use)];
  if (runs.launch_begin != launch.begin)
    begin_launch(page, launch, use);
  // After a team's first epochs a stamp no longer tells its team, which two reads of a cell need.
  const bool is_late = run.stamp >= horizon.plain_end;
  const auto needs_teams = [&](const LoggedRun& old) {
    return (is_late || old.stamp >= horizon.plain_end) && overlap(run, old);
  };
  runs.has_late |= is_late;
  if (runs.all.size() == kMostRuns ||
      (use == Use::kRead && runs.has_late && std::ranges::any_of(runs.all, needs_teams)))
    return false;
  run.barrier = is_late ? 0 : (horizon.barrier - horizon.home) / kTick;
  runs.all.push_back(run);
  runs.is_ragged |= (run.begin | run.end) % 4 != 0;
  for_each_word(run.begin / 4, (run.end + 3) / 4,
                [&](uint32_t index, uint64_t mask) { runs.touched[index] |= mask; });
  return true;
}

void RunLog::begin_launch(Page& page, const Launch& launch, Use use) {
  Runs& latest = latest_[index_of(use)];
  std::vector<Runs>& earlier = earlier_[index_of(use)];
  if (!latest.all.empty())
    earlier.push_back(std::move(latest));
  latest = {launch.begin, launch.end(), launch.warp_size};

  Words covered{};
  for (auto runs = earlier.end(); runs != earlier.begin();) {
    --runs;
    uint64_t uncovered = 0;
    for (size_t i = 0; i < covered.size(); ++i) {
      uncovered |= runs->touched[i] & ~covered[i];
      covered[i] |= runs->is_ragged ? 0 : runs->touched[i];
    }
    if (uncovered == 0) {
      // Its room is used again.
      latest.all = std::move(runs->all);
      latest.all.clear();
      runs = earlier.erase(runs);
    }
  }
  if (earlier.size() > kMostEarlierLaunches) {
    stamp(page, use, earlier.front());
    earlier.erase(earlier.begin());
  }
}

void RunLog::stamp_all(Page& page) {
  for (const Use use : {Use::kRead, Use::kWrite}) {
    for (Runs& runs : std::exchange(earlier_[index_of(use)], {}))
      stamp(page, use, runs);
    stamp(page, use, latest_[index_of(use)]);
  }
}

void RunLog::stamp(Page& page, Use use, Runs& runs) {
  runs.touched = {};
  for (const LoggedRun& run : std::exchange(runs.all, {})) {
    page.fit(run.begin, 1U << run.bytes_per_thread_log2);
    const int shift = page.cell_shift();
    const Epoch home = run.stamp & -kTeamEpochs;
    add_stamps(page, use,
               {.first_cell = size_t{run.begin} >> shift,
                .cells = static_cast<size_t>(run.end - run.begin) >> shift,
                .cells_per_thread_log2 = run.bytes_per_thread_log2 - shift,
                .first = run.stamp,
                .warp_bits = warp_bits_of(runs.warp_size)},
               {.settled = runs.launch_begin,
                .plain_end = runs.launch_end,
                .home = home,
                .own_begin = home,
                .own_end = home + kTeamEpochs,
                .barrier = home + run.barrier * kTick});
  }
}

}  // namespace tenure::check
