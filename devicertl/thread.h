#pragma once

// What few threads need, and so is made on the heap at its first use. A GPU has no thread-local
// storage, and shared memory is too small to hold this for every thread.

#include "team.h"

namespace tenure {

/// The values of omp_sched_t.
enum class ScheduleKind : u8 { kStatic = 1, kDynamic, kGuided, kAuto };

/// OpenMP's control variables that belong to a task.
struct Settings {
  u64 allocator = 1;
  u32 chunk = 1;
  /// Zero stands for all that there are.
  u16 threads = 0;
  ScheduleKind schedule = ScheduleKind::kDynamic;
  bool is_monotonic : 1 = false;
  bool allows_active_region : 1 = true;
  bool is_explicit_task : 1 = false;
  bool is_final : 1 = false;

  /// For a parallel region that this task meets.
  Settings of_implicit_task() const {
    Settings implicit = *this;
    implicit.is_explicit_task = implicit.is_final = false;
    return implicit;
  }
};

/// Saves most trips to a slow heap.
inline constexpr u32 kThreadStackBytes = gpu::kHeapIsSlow ? 448 : 0;

/// Only its own thread touches one, except that workers read the settings of the main thread while
/// that waits for them.
struct ThreadRecord {
  Settings settings;
  /// A loop that a team of one has begun, and has yet to be handed.
  u64 lone_first;
  u64 lone_last;
  bool has_lone_loop;
  /// Of the region's loop, if its schedule turned out to be static.
  u64 chunks_taken;
  u32 stack_used;
  alignas(16) char stack[kThreadStackBytes];
};

/// Makes the caller's if it has none.
ThreadRecord& thread_record();

/// A thread calls this as it ends.
inline void release_thread_record() {
  if (ThreadRecord* const record = record_if_any())
    free(record);
}

/// What a thread starts with.
inline Settings inherited_settings() {
  const ThreadRecord* const main = is_spmd() ? nullptr : record_if_any(main_thread_id());
  return main != nullptr ? main->settings.of_implicit_task() : Settings();
}

inline Settings settings() {
  const ThreadRecord* const record = record_if_any();
  return record != nullptr ? record->settings : inherited_settings();
}

/// `value` may differ from the present settings only if the thread has a record.
inline void restore_settings(Settings value) {
  if (ThreadRecord* const record = record_if_any())
    record->settings = value;
}

}  // namespace tenure
