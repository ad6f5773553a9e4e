// The start and the end of a kernel.

#include "barrier.h"
#include "mention.h"
#include "stack.h"
#include "thread.h"
#include "workers.h"

using namespace tenure;

namespace {

// What __kmpc_target_init answers. A worker that is to enter the kernel's own loop gets its id.
constexpr i32 kRunTheTargetRegion = -1;
constexpr i32 kEnd = __INT_MAX__;

[[gnu::always_inline]] void start_block(const KernelEnvironment& kernel,
                                        LaunchEnvironment* launch) {
  kernel_mode() = kernel.mode;
  kernel_may_nest() = kernel.may_nest;
  launch_environment() = launch;
  has_region() = false;
  region_threads() = kEveryThread;
  current_work() = nullptr;
  barrier_word() = 0;
  main_stack_used() = 0;
}

[[gnu::always_inline]] i32 begin_kernel(const KernelEnvironment& kernel,
                                        LaunchEnvironment* launch) {
  const u32 id = gpu::thread_id();
  lone_levels() = 0;
  record_if_any() = nullptr;
  if (kernel.may_nest || kernel.needs_worker_loop)
    mention_block_variables();
  if ((kernel.mode & kSpmdMode) != 0) {
    if (id == 0)
      start_block(kernel, launch);
    gpu::sync_block();
    assume_has_region(false);
    return kRunTheTargetRegion;
  }

  if (id == main_thread_id()) {
    start_block(kernel, launch);
    return kRunTheTargetRegion;
  }
  if (id >= worker_count())
    return kEnd;
  if (!kernel.needs_worker_loop)
    return id;
  serve_as_worker();
  return kEnd;
}

}  // namespace

TENURE_LATE_ENTRY void __kmpc_barrier_simple_spmd(void*, i32) { gpu::sync_block(); }

TENURE_KERNEL_ENTRY i32 __kmpc_target_init(const KernelEnvironment& kernel,
                                           LaunchEnvironment* launch) {
  return begin_kernel(kernel, launch);
}

#ifdef TENURE_CHECKING
/// The same by a name that OpenMP's optimiser does not know.
TENURE_INLINED_ENTRY i32 __tenure_begin_kernel(const KernelEnvironment& kernel,
                                               LaunchEnvironment* launch) {
  return begin_kernel(kernel, launch);
}
#endif

TENURE_KERNEL_ENTRY void __kmpc_target_deinit() {
  if (!is_spmd())
    dismiss_workers();
  release_thread_record();
}
