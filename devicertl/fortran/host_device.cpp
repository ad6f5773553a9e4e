// flang compiles a region for the host device as it does for a GPU. These are the entries that it
// then calls, in terms of libomp's. It starts no league, so a region has one team.

#include "../base.h"

using namespace tenure;

extern "C" {
i32 __kmpc_global_thread_num(void* location);
void __kmpc_push_num_threads(void* location, i32 thread, i32 count);
void __kmpc_fork_call(void* location, i32 count, void* function, ...);
void __kmpc_serialized_parallel(void* location, i32 thread);
void __kmpc_end_serialized_parallel(void* location, i32 thread);
i32 omp_get_thread_num();
i32 omp_get_num_threads();
i32 omp_get_max_threads();
}

namespace {

struct KernelEnvironment {
  u8 flags[3];
  i32 least_threads;
  i32 most_threads;
};

/// Of the kernel that this thread runs. Each file has its own, which only its kernels use.
thread_local bool has_left_team = false;
thread_local i32 thread_limit = 0;

/// Each thread has one piece, or its share of the chunks.
template <class T>
void share(void (*body)(T, void*), void* argument, T trips, T chunk) {
  const u64 count = max<T>(trips, 0);
  const u64 threads = omp_get_num_threads();
  const u64 size = chunk > 0 ? chunk : count / threads + (count % threads != 0 ? 1 : 0);
  for (u64 first = omp_get_thread_num() * size; first < count; first += threads * size)
    for (u64 index = first; index < min(first + size, count); ++index)
      body(index, argument);
}

}  // namespace

TENURE_ENTRY i32 __kmpc_target_init(const KernelEnvironment& kernel, void*) {
  thread_limit = kernel.most_threads;
  // The kernel's barriers must not bind to a parallel region of the thread that launched it.
  has_left_team = omp_get_num_threads() > 1;
  if (has_left_team)
    __kmpc_serialized_parallel(nullptr, __kmpc_global_thread_num(nullptr));
  return -1;
}

TENURE_ENTRY void __kmpc_target_deinit() {
  if (has_left_team)
    __kmpc_end_serialized_parallel(nullptr, __kmpc_global_thread_num(nullptr));
}

/// flang gathers what a region uses in one argument.
TENURE_ENTRY void __kmpc_parallel_60(void* location, i32 thread, i32 is_parallel, i32 asked, i32,
                                     void* function, void*, void** arguments, u64 count, i32) {
  i32 threads = is_parallel == 0 ? 1 : asked > 0 ? asked : omp_get_max_threads();
  if (thread_limit > 0)
    threads = min(threads, thread_limit);
  __kmpc_push_num_threads(location, thread, threads);
  __kmpc_fork_call(location, count, function, count != 0 ? arguments[0] : nullptr);
}

#define TENURE_DEFINE_HOST_LOOPS(suffix, T)                                                        \
  TENURE_ENTRY void __kmpc_for_static_loop_##suffix(void*, void (*body)(T, void*), void* argument, \
                                                    T trips, T, T chunk, i8) {                     \
    share(body, argument, trips, chunk);                                                           \
  }                                                                                                \
  TENURE_ENTRY void __kmpc_distribute_static_loop_##suffix(void*, void (*body)(T, void*),          \
                                                           void* argument, T trips, T, i8) {       \
    for (T index = 0; index < trips; ++index)                                                      \
      body(index, argument);                                                                       \
  }                                                                                                \
  TENURE_ENTRY void __kmpc_distribute_for_static_loop_##suffix(                                    \
      void*, void (*body)(T, void*), void* argument, T trips, T, T, T chunk, i8) {                 \
    share(body, argument, trips, chunk);                                                           \
  }

TENURE_DEFINE_HOST_LOOPS(4, i32)
TENURE_DEFINE_HOST_LOOPS(4u, u32)
TENURE_DEFINE_HOST_LOOPS(8, i64)
TENURE_DEFINE_HOST_LOOPS(8u, u64)
