#pragma once

// An OMPT tool, by which libomp tells of the program's tasks. Thread-safe.

#include "check/events/past.h"
#include "check/tasks/ompt.h"

namespace tenure::check::tasks {

/// For ompt_start_tool. libomp serves one tool only, so this stands aside for the user's own.
ompt::StartToolResult* start_tool(unsigned version, const char* runtime);

/// Whether the calling task has waited for that construct.
bool has_waited_for(const Promise& promise);
/// Whether every task has, and every one that is still to come.
bool have_all_waited_for(const Promise& promise);
/// For a program whose order does not come from libomp's tasks: this is all that it has waited for.
void note_host_past(const WorkSet& past);

// The host's accesses are seen only in memory that is known to matter, and what a `nowait`
// construct touches is known only once it has run. So in a checking build the thread that meets one
// lets it run first, as OpenMP allows. The model still takes it as unordered until the program
// waits for it. The thread goes on early only if the construct may be waiting for it.

void expect_target_task();
void await_target_task(void (*run_other_tasks)(void*), void* argument);
void count_polling_kernels(int change);

}  // namespace tenure::check::tasks
