#pragma once

// While a `nowait` construct is unfinished, libomp's threads spin: the one in `taskwait`, and each
// helper that has nothing to do. Here they sleep instead. That orders nothing, since libomp still
// does the real wait afterwards, so a sleep that proves wrong is only a short delay. Thread-safe.

#include <cstdint>

namespace tenure::runtime::idling {

/// The present task of libomp's thread is making the task of a `nowait` construct.
void note_new_task(int32_t thread);
/// Such a task may wait for a construct, and then only its maker can run it, in libomp's own wait.
void note_dependent_host_task();

/// Brackets each run of such a task, which libomp repeats for as long as it is left unfinished.
void begin_work();
void end_work(bool is_finished);

/// Before `taskwait`: sleeps while constructs are at work that this task must wait for.
void sleep_before_taskwait(int32_t thread);
/// After it: they are over, even any that was cancelled and so never ran.
void note_taskwait(int32_t thread);

/// In place of sched_yield. False if this thread is no idle helper, and has not slept.
bool sleep_as_helper();

}  // namespace tenure::runtime::idling
