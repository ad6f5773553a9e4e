// A preloaded runtime stands in front of the calls in which libomp would spin (runtime/idling.h).

#include <sys/syscall.h>
#include <unistd.h>

#include <new>

#include "common/openmp/libomp.h"
#include "runtime/entries/exported.h"
#include "runtime/idling.h"

namespace tenure::runtime {
namespace {

using libomp::Task;

/// It lies before the variables that the task shares, which are aligned as pointers are.
struct Prefix {
  Task::Routine routine;
};

int32_t run_task(int32_t thread, Task* task) {
  idling::begin_work();
  const int32_t result = static_cast<Prefix*>(task->shared)[-1].routine(thread, task);
  void** const unfinished = libomp::unfinished_work_of_task();
  idling::end_work(unfinished == nullptr || *unfinished == nullptr);
  return result;
}

}  // namespace

TENURE_EXPORT Task* __kmpc_omp_target_task_alloc(const Ident* ident, int32_t thread, int32_t flags,
                                                 size_t task_bytes, size_t shared_bytes,
                                                 Task::Routine routine, int64_t device) {
  const libomp::Hidden hidden = libomp::hidden_from(ident);
  if (!hidden.is_connected)
    return hidden.allocate_task(ident, thread, flags, task_bytes, shared_bytes, routine, device);
  Task* const task = hidden.allocate_task(ident, thread, flags, task_bytes,
                                          sizeof(Prefix) + shared_bytes, run_task, device);
  task->shared = new (task->shared) Prefix{routine} + 1;
  idling::note_new_task(thread);
  return task;
}

TENURE_EXPORT int32_t __kmpc_omp_task_with_deps(const Ident* ident, int32_t thread, Task* task,
                                                int32_t count, libomp::Dependence* list,
                                                int32_t unaliased_count,
                                                libomp::Dependence* unaliased) {
  if (task->routine != run_task)
    idling::note_dependent_host_task();
  return libomp::hidden_from(ident).submit_task(ident, thread, task, count, list, unaliased_count,
                                                unaliased);
}

TENURE_EXPORT int32_t __kmpc_omp_taskwait(const Ident* ident, int32_t thread) {
  const libomp::Hidden hidden = libomp::hidden_from(ident);
  if (!hidden.is_connected)
    return hidden.wait_for_children(ident, thread);
  idling::sleep_before_taskwait(thread);
  const int32_t result = hidden.wait_for_children(ident, thread);
  idling::note_taskwait(thread);
  return result;
}

TENURE_EXPORT int sched_yield() noexcept {
  return idling::sleep_as_helper() ? 0 : static_cast<int>(syscall(SYS_sched_yield));
}

}  // namespace tenure::runtime
