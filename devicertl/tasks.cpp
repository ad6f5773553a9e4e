// Tasks. Each runs at once on the thread that makes it, which meets every dependence and leaves
// nothing to wait for.

#include "mention.h"
#include "stack.h"
#include "thread.h"

using namespace tenure;

namespace {

/// The start of the compiler's record of a task. Its private variables follow.
struct Task {
  using Routine = i32 (*)(Context, Task*);

  void* shared_variables;
  Routine routine;
  i32 part;
  Routine destroy_privates;
};

/// Finishes the copy of a taskloop's task: constructors, and whether it has the last iteration.
using Duplicate = void (*)(Task* copy, Task* original, i32 has_last);

enum TaskFlag : u32 { kFinal = 2, kHasDestructors = 8 };

/// It lies in front of its task.
struct alignas(16) TaskHeader {
  Settings outer;
  u64 bytes;
  u32 flags;
  bool is_running;
  /// An untied task returns at each scheduling point, having submitted itself again.
  bool has_more_parts;

  static TaskHeader& of(Task* task) { return reinterpret_cast<TaskHeader*>(task)[-1]; }
};

[[gnu::noinline]] Task* allocate_task(u64 bytes, u32 flags) {
  mention_block_variables();
  auto* const header = static_cast<TaskHeader*>(push_block(sizeof(TaskHeader) + bytes));
  *header = {.bytes = bytes, .flags = flags};
  return reinterpret_cast<Task*>(header + 1);
}

void destroy_task(Task* task) {
  TaskHeader& header = TaskHeader::of(task);
  if ((header.flags & kHasDestructors) != 0)
    opaque(task->destroy_privates)(kAnywhere, task);
  pop_block(&header, sizeof header + header.bytes);
}

[[gnu::noinline]] void begin_task(Task* task) {
  TaskHeader& header = TaskHeader::of(task);
  Settings& own = thread_record().settings;
  header.outer = own;
  header.is_running = true;
  own.is_explicit_task = true;
  own.is_final |= (header.flags & kFinal) != 0;
}

[[gnu::noinline]] void finish_task(Task* task) {
  TaskHeader& header = TaskHeader::of(task);
  while (header.has_more_parts) {
    header.has_more_parts = false;
    opaque(task->routine)(kAnywhere, task);
  }
  restore_settings(header.outer);
  destroy_task(task);
}

[[gnu::noinline]] void submit_task(Task* task) {
  TaskHeader& header = TaskHeader::of(task);
  header.has_more_parts = true;
  if (header.is_running)
    return;
  begin_task(task);
  finish_task(task);
}

/// A taskloop's pattern, of which each task is a copy with other bounds. Those lie within it.
struct Taskloop {
  enum Division : i32 { kAnyWay, kByGrainSize, kByTaskCount };

  Task* pattern;
  u64* first;
  u64* last;
  Duplicate duplicate;

  void run_part(u64 offset, u64 count) const {
    const TaskHeader& header = TaskHeader::of(pattern);
    Task* const copy = allocate_task(header.bytes, header.flags);
    __builtin_memcpy(copy, pattern, header.bytes);
    const auto in_copy = [&](u64* bound) -> u64& {
      return reinterpret_cast<u64*>(copy)[bound - reinterpret_cast<u64*>(pattern)];
    };
    in_copy(first) = *first + offset;
    in_copy(last) = *first + offset + count - 1;
    if (duplicate != nullptr)
      opaque(duplicate)(copy, pattern, in_copy(last) == *last);
    submit_task(copy);
  }

  [[gnu::noinline]] void run(Division division, u64 amount, bool is_exact) const {
    // An empty loop of signed numbers has a negative count.
    const u64 trips = max<i64>(*last - *first + 1, 0);
    amount = max<u64>(amount, 1);
    const u64 tasks = division == kAnyWay        ? 1
                      : division == kByTaskCount ? amount
                                                 : max<u64>(trips / amount, 1);
    for (u64 index = 0, done = 0; done < trips; ++index) {
      const u64 count = is_exact && division == kByGrainSize
                            ? min(amount, trips - done)
                            : trips / tasks + (index < trips % tasks ? 1 : 0);
      run_part(done, count);
      done += count;
    }
    destroy_task(pattern);
  }
};

}  // namespace

TENURE_ENTRY Task* __kmpc_omp_task_alloc(void*, i32, u32 flags, u64 task_bytes, u64 shared_bytes,
                                         Task::Routine routine) {
  task_bytes = align_up(task_bytes, sizeof(void*));
  Task* const task = allocate_task(task_bytes + shared_bytes, flags);
  task->shared_variables = reinterpret_cast<char*>(task) + task_bytes;
  task->routine = routine;
  task->part = 0;
  return task;
}

TENURE_ENTRY i32 __kmpc_omp_task(void*, i32, Task* task) {
  submit_task(task);
  return 0;
}
TENURE_ENTRY i32 __kmpc_omp_task_with_deps(void*, i32, Task* task, i32, void*, i32, void*) {
  submit_task(task);
  return 0;
}

// Between these two, compiled code calls the routine itself.
TENURE_ENTRY void __kmpc_omp_task_begin_if0(void*, i32, Task* task) { begin_task(task); }
TENURE_ENTRY void __kmpc_omp_task_complete_if0(void*, i32, Task* task) { finish_task(task); }

TENURE_ENTRY void __kmpc_taskloop(void*, i32, Task* task, i32, u64* first, u64* last, i64, i32,
                                  Taskloop::Division division, u64 amount, Duplicate duplicate) {
  Taskloop{task, first, last, duplicate}.run(division, amount, false);
}
TENURE_ENTRY void __kmpc_taskloop_5(void*, i32, Task* task, i32, u64* first, u64* last, i64, i32,
                                    Taskloop::Division division, u64 amount, i32 is_exact,
                                    Duplicate duplicate) {
  Taskloop{task, first, last, duplicate}.run(division, amount, is_exact != 0);
}

TENURE_ENTRY i32 __kmpc_omp_taskwait(void*, i32) { return 0; }
TENURE_ENTRY i32 __kmpc_omp_taskyield(void*, i32, i32) { return 0; }
TENURE_ENTRY void __kmpc_omp_wait_deps(void*, i32, i32, void*, i32, void*) {}
TENURE_ENTRY void __kmpc_omp_taskwait_deps_51(void*, i32, i32, void*, i32, void*, i32) {}
TENURE_ENTRY void __kmpc_taskgroup(void*, i32) {}
TENURE_ENTRY void __kmpc_end_taskgroup(void*, i32) {}
TENURE_ENTRY i32 __kmpc_omp_reg_task_with_affinity(void*, i32, Task*, i32, void*) { return 0; }

// One thread's tasks never overlap, so they reduce straight into its variable.
TENURE_ENTRY void* __kmpc_taskred_init(i32, i32, void*) { return nullptr; }
TENURE_ENTRY void* __kmpc_taskred_modifier_init(void*, i32, i32, i32, void*) { return nullptr; }
TENURE_ENTRY void __kmpc_task_reduction_modifier_fini(void*, i32, i32) {}
TENURE_ENTRY void* __kmpc_task_reduction_get_th_data(i32, void*, void* variable) {
  return variable;
}

TENURE_INLINED_ENTRY i32 omp_in_final() { return settings().is_final; }
TENURE_ENTRY i32 omp_in_explicit_task() { return settings().is_explicit_task; }
TENURE_ENTRY i32 omp_get_max_task_priority() { return 0; }
