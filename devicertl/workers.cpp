#include "workers.h"

#include "checking/checking.h"
#include "stack.h"
#include "thread.h"

namespace tenure {

struct FewArguments {
  static constexpr u64 kMost = 16;
  void* values[kMost];
};

TENURE_BLOCK_VARIABLE(u32, current_turn)
TENURE_BLOCK_VARIABLE(void**, current_arguments)
TENURE_BLOCK_VARIABLE(FewArguments, few_arguments)

}  // namespace tenure

using namespace tenure;

TENURE_LATE_ENTRY void __kmpc_barrier_simple_generic(void*, i32) { gpu::sync_block_anywhere(); }

/// Answers whether this worker is to run the work.
TENURE_LATE_ENTRY bool __kmpc_kernel_parallel(Work* work) {
  const checking::Unseen unseen;
  *work = current_work();
  if (*work == nullptr) {
    release_thread_record();
    return false;
  }
  restore_settings(inherited_settings());
  return takes_turn(layout() == Layout::kLanesInTurn ? current_turn() : 0);
}

TENURE_LATE_ENTRY void __kmpc_kernel_end_parallel() {}

TENURE_ENTRY void __kmpc_get_shared_variables(void*** arguments) {
  *arguments = current_arguments();
}

[[gnu::always_inline]] void tenure::run_on_workers(Work work, void** arguments, u64 count) {
  // The workers cannot read the main thread's stack.
  const bool are_few = count <= FewArguments::kMost;
  void** const copy =
      are_few ? few_arguments().values : static_cast<void**>(push_block(count * sizeof(void*)));
  for (u64 i = 0; i < count; ++i)
    copy[i] = arguments[i];
  current_arguments() = copy;
  current_work() = work;
  checking::tell(hints::kWholeTeam);
  for (u32 turn = 0; turn < turn_count(); ++turn) {
    const checking::Unseen unseen;
    current_turn() = turn;
    gpu::sync_block_anywhere();
    gpu::sync_block_anywhere();
  }
  checking::tell(hints::kWholeTeam);
  current_work() = nullptr;
  if (!are_few)
    pop_block(copy, count * sizeof(void*));
}

[[gnu::always_inline]] void tenure::serve_as_worker() {
  for (;;) {
    gpu::sync_block_anywhere();
    Work work = nullptr;
    const bool takes_part = __kmpc_kernel_parallel(&work);
    if (work == nullptr)
      return;
    if (takes_part) {
      work(0, kInRegion);
      if (checking::kIsOn)
        checking::tell(hints::kEndOfRegion, region_team().size);
    }
    gpu::sync_block_anywhere();
  }
}
