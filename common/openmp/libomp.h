#pragma once

// What Tenure needs from LLVM's libomp. It is found when it is needed, not linked: the runtime
// is preloaded into processes that have none, and each program brings its own version.

#include <cstdint>
#include <functional>
#include <span>

#include "common/openmp/ident.h"

namespace tenure::libomp {

/// kmp_depend_info_t, which an omp_depend_t points to.
struct Dependence {
  intptr_t address;
  size_t length;
  uint8_t flags;
};

/// kmp_task_t. What its maker keeps for it comes behind.
struct Task {
  using Routine = int32_t (*)(int32_t thread, Task* task);

  void* shared;
  Routine routine;
  int32_t part;
  void* reserved[2];
};

/// libomp's functions that a preloaded runtime hides from the program.
struct Hidden {
  Task* (*allocate_task)(const Ident*, int32_t thread, int32_t flags, size_t task_bytes,
                         size_t shared_bytes, Task::Routine, int64_t device);
  int32_t (*submit_task)(const Ident*, int32_t thread, Task*, int32_t count, Dependence*, int32_t,
                         Dependence*);
  int32_t (*wait_for_children)(const Ident*, int32_t thread);
  /// They are of the libomp that the rest of this file calls.
  bool is_connected;
};

/// Those that the code at `place` would have called. Under Python, each library may bring a libomp
/// of its own.
Hidden hidden_from(const Ident* place);

/// Looks for libomp unless it is known. Call it with no lock held.
void connect();

/// default-device-var.
int default_device();

void wait_for(const Ident* ident, int32_t thread, std::span<Dependence> dependences);

/// Runs `work` as a deferred target task, or at once in a process without libomp.
void defer(std::function<void()> work, std::span<Dependence* const> dependences);

/// How many hidden helper threads run `nowait` constructs.
int helper_count();

bool is_helper();
bool is_in_parallel();

/// It differs among the tasks that exist. Null before libomp 16.
using TaskId = const void*;
TaskId present_task(int32_t thread);

/// Where the current task keeps work that it leaves unfinished. While that is not null, libomp
/// queues the task again, and calls __tgt_target_nowait_query in its place. Null unless this thread
/// is a helper, of libomp 16 or later.
void** unfinished_work_of_task();

/// Lets this helper thread run one other task, if there is any.
void run_another_task();

/// omp_get_wtime, in a process that has libomp.
double wall_time();

/// Starts libomp, and if it has an OMPT tool calls the initialiser of `result`, which is an
/// ompt_start_tool_result_t.
void connect_to_tool(void* result);

/// Whether the process has a tool that libomp will find first.
bool may_have_tool();

}  // namespace tenure::libomp
