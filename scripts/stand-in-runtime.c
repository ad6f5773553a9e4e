// What clang 20 and later expect of a GPU device runtime, beyond what LLVM 19's has.
// scripts/toolchains joins the two into a stand-in for the runtime that their packages lack.

#include <stdarg.h>

void __kmpc_parallel_51(void* location, int thread, int is_parallel, int threads, int binding,
                        void* body, void* wrapper, void** arguments, long count);

// With `strict`, a team that cannot have the threads asked for is an error. Here it gets fewer.
void __kmpc_parallel_60(void* location, int thread, int is_parallel, int threads, int binding,
                        void* body, void* wrapper, void** arguments, long count, int is_strict) {
  __kmpc_parallel_51(location, thread, is_parallel, threads, binding, body, wrapper, arguments,
                     count);
}

#if VERSION >= 23
// The start of the launch environment. Its buffer has an item for each team.
struct launch_environment {
  void* items;
  void* dynamic_memory;
  unsigned teams_done;
};
struct launch_environment* launch_environment(void) __asm__(
    "_ZN4ompx5state26getKernelLaunchEnvironmentEv");
signed char __kmpc_is_spmd_exec_mode(void);
int __kmpc_get_hardware_thread_id_in_block(void);
int omp_get_team_num(void);
int omp_get_num_teams(void);

typedef void item_function(void* items, int index, void* values);

// Answers yes in the one thread whose `values` then hold the reduction of all teams.
int __kmpc_gpu_xteam_reduce_nowait(void* location, void* values, void* shuffle, void* gather,
                                   item_function store, item_function load, item_function reduce) {
  if (__kmpc_is_spmd_exec_mode() && __kmpc_get_hardware_thread_id_in_block() != 0)
    return 0;
  struct launch_environment* const shared = launch_environment();
  store(shared->items, omp_get_team_num(), values);
  const int teams = omp_get_num_teams();
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (__atomic_add_fetch(&shared->teams_done, 1, __ATOMIC_SEQ_CST) != teams)
    return 0;
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  load(shared->items, 0, values);
  for (int team = 1; team < teams; ++team)
    reduce(shared->items, team, values);
  return 1;
}
#endif

#ifdef __NVPTX__
int vprintf(const char* format, va_list arguments);

// As in the real runtime when it is built without the GPU libc: the driver prints.
__attribute__((weak)) int printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int written = vprintf(format, arguments);
  va_end(arguments);
  return written;
}

// LLVM 19's `critical` calls these two, which it defines for AMD alone.
void omp_set_lock(void* lock);
void omp_unset_lock(void* lock);
void _ZN4impl15setCriticalLockEP10omp_lock_t(void* lock) { omp_set_lock(lock); }
void _ZN4impl17unsetCriticalLockEP10omp_lock_t(void* lock) { omp_unset_lock(lock); }
#else
#define RPC_PROTOCOL VERSION
#include "../tools/cc/gpu_libc.c"  // NOLINT(bugprone-suspicious-include)
#endif
