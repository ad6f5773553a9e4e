#include "sim/checks/stamp_runs.h"

// These loops share stamps with other workers by plain accesses, each of which is indivisible on
// x86-64. A sanitizer is not ready when the loader chooses between clones.
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
#define TENURE_VECTORISED [[gnu::no_sanitize("thread")]]
#else
#define TENURE_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#endif

namespace tenure::sim::checks {
namespace {

constexpr Stamp stamp_at(const StampRun& run, size_t cell) {
  return run.first + static_cast<Stamp>(cell >> run.cells_per_thread_log2 << kThreadShift);
}

TENURE_VECTORISED bool read_cells(const StampRun run, const Horizon horizon) {
  Stamp doubts = 0;
  Stamp changes = 0;
  if (run.may_conflict)
    for (size_t i = 0; i < run.cells; ++i)
      doubts |= Stamp{is_doubtful(run.writes[i], stamp_at(run, i), horizon)};
  // Data that many teams read is left alone, so that the workers' caches can share it.
  for (size_t i = 0; i < run.cells; ++i) {
    const Stamp old = run.reads[i];
    doubts |= Stamp{is_read_unusual(old, horizon)};
    changes |= Stamp{old < horizon.settled} | Stamp{horizon.is_in_era(old)} | (~old & kManyTeams);
  }
  if (doubts == 0 && changes != 0)
    for (size_t i = 0; i < run.cells; ++i)
      run.reads[i] = after_read(run.reads[i], stamp_at(run, i), horizon);
  return doubts == 0;
}

TENURE_VECTORISED bool write_cells(const StampRun run, const Horizon horizon) {
  Stamp doubts = 0;
  Stamp any_read = 0;
  for (size_t i = 0; i < run.cells; ++i)
    doubts |= Stamp{is_doubtful(run.writes[i], stamp_at(run, i), horizon)};
  if (run.may_conflict) {
    for (size_t i = 0; i < run.cells; ++i) {
      doubts |= Stamp{are_reads_doubtful(run.reads[i], stamp_at(run, i), horizon)};
      any_read |= run.reads[i];
    }
  }
  if (doubts != 0)
    return false;
  for (size_t i = 0; i < run.cells; ++i)
    run.writes[i] = stamp_at(run, i);
  if (any_read != 0)
    for (size_t i = 0; i < run.cells; ++i)
      run.reads[i] = 0;
  return true;
}

}  // namespace

bool stamp_reads(const StampRun& run, const Horizon& horizon) { return read_cells(run, horizon); }

bool stamp_writes(const StampRun& run, const Horizon& horizon) { return write_cells(run, horizon); }

}  // namespace tenure::sim::checks
