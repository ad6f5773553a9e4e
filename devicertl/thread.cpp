// A thread's record, and the routines for the control variables in it.

#include "thread.h"

#include "stack.h"

using namespace tenure;

namespace {

constexpr u32 kMonotonic = 1U << 31;

[[gnu::noinline]] Settings current_settings() { return settings(); }
Settings& own_settings() { return thread_record().settings; }

}  // namespace

[[gnu::noinline]] ThreadRecord& tenure::thread_record() {
  if (record_if_any() == nullptr) {
    auto* const record = static_cast<ThreadRecord*>(allocate_or_fail(sizeof(ThreadRecord)));
    record->settings = inherited_settings();
    record->stack_used = 0;
    record_if_any() = record;
  }
  return *record_if_any();
}

TENURE_ENTRY void omp_set_num_threads(i32 threads) {
  if (threads > 0)
    own_settings().threads = min<u32>(threads, gpu::kMostThreads);
}
TENURE_ENTRY i32 omp_get_max_threads() {
  return current_settings().threads != 0 ? current_settings().threads : thread_limit();
}

TENURE_ENTRY void omp_set_schedule(u32 kind, i32 chunk) {
  Settings& own = own_settings();
  own.schedule = static_cast<ScheduleKind>(kind & ~kMonotonic);
  own.is_monotonic = (kind & kMonotonic) != 0;
  own.chunk = max(chunk, own.schedule == ScheduleKind::kStatic ? 0 : 1);
}
TENURE_ENTRY void omp_get_schedule(u32* kind, i32* chunk) {
  const Settings own = current_settings();
  *kind = static_cast<u32>(own.schedule) | (own.is_monotonic ? kMonotonic : 0);
  *chunk = own.chunk;
}

TENURE_ENTRY i32 omp_get_supported_active_levels() { return 1; }
TENURE_ENTRY i32 omp_get_max_active_levels() { return current_settings().allows_active_region; }
TENURE_ENTRY void omp_set_max_active_levels(i32 levels) {
  if (levels >= 0 && (levels > 0) != current_settings().allows_active_region)
    own_settings().allows_active_region = levels > 0;
}
TENURE_ENTRY i32 omp_get_nested() { return 0; }
TENURE_ENTRY void omp_set_nested(i32 is_enabled) {
  if (is_enabled != 0)
    omp_set_max_active_levels(1);
}

// The number of threads is never adjusted to the load.
TENURE_ENTRY i32 omp_get_dynamic() { return 0; }
TENURE_ENTRY void omp_set_dynamic(i32) {}

// Cancellation is off, so a request for it is ignored.
TENURE_ENTRY i32 omp_get_cancellation() { return 0; }
TENURE_ENTRY i32 __kmpc_cancel(void*, i32, i32) { return 0; }
TENURE_ENTRY i32 __kmpc_cancellationpoint(void*, i32, i32) { return 0; }
