// libomp's entries for a `nowait` construct, by the linker's --wrap. check/tasks/task_tool.h says
// why the checker holds the program up there.

#include "check/instrument/program.h"

namespace tenure::check::instrument {

extern "C" {
// A library of the program may have no OpenMP.
[[gnu::weak]] int __kmpc_omp_taskyield(void*, int, int);
[[gnu::weak]] void* __real___kmpc_omp_target_task_alloc(void*, int, int, size_t, size_t, void*,
                                                        int64_t);
[[gnu::weak]] int __real___kmpc_omp_task(void*, int, void*);
[[gnu::weak]] int __real___kmpc_omp_task_with_deps(void*, int, void*, int, void*, int, void*);
}

namespace {

constinit thread_local void* target_task = nullptr;

struct Encounter {
  void* place;
  int thread;
};

template <class Create>
int create_task(Encounter encounter, void* task, const Create& create) {
  const bool is_target = task == target_task;
  target_task = nullptr;
  if (hooks == nullptr || !is_target)
    return create();
  hooks->expect_target_task();
  const int result = create();
  hooks->await_target_task(
      [](void* argument) {
        const auto [place, thread] = *static_cast<Encounter*>(argument);
        __kmpc_omp_taskyield(place, thread, 0);
      },
      &encounter);
  return result;
}

}  // namespace

extern "C" {

TENURE_WRAPPER void* __wrap___kmpc_omp_target_task_alloc(void* place, int thread, int flags,
                                                         size_t bytes, size_t shared_bytes,
                                                         void* entry, int64_t device) {
  return target_task = __real___kmpc_omp_target_task_alloc(place, thread, flags, bytes,
                                                           shared_bytes, entry, device);
}

TENURE_WRAPPER int __wrap___kmpc_omp_task(void* place, int thread, void* task) {
  return create_task({place, thread}, task,
                     [&] { return __real___kmpc_omp_task(place, thread, task); });
}

TENURE_WRAPPER int __wrap___kmpc_omp_task_with_deps(void* place, int thread, void* task, int count,
                                                    void* list, int unaliased_count,
                                                    void* unaliased) {
  return create_task({place, thread}, task, [&] {
    return __real___kmpc_omp_task_with_deps(place, thread, task, count, list, unaliased_count,
                                            unaliased);
  });
}
}

}  // namespace tenure::check::instrument
