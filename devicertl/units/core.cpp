// `tenure cc` compiles the files of this folder. This is what every program needs. See uses.h.

#include "../allocators.cpp"
#include "../device.cpp"
#include "../extensions.cpp"
#include "../kernel.cpp"
#include "../locks.cpp"
#include "../parallel.cpp"
#include "../stack.cpp"
#include "../static_loops.cpp"
#include "../tasks.cpp"
#include "../team.cpp"
#include "../thread.cpp"
#include "../workers.cpp"
#include "libc.cpp"

#ifdef __AMDGPU__
#include "../libc/amd_heap.cpp"
#endif

#ifdef TENURE_CHECKING
#include "../checking/atomics.cpp"
#endif

#if TENURE_LOSES_BLOCK_VARIABLES
void tenure::mention_block_variables() {
  mention(kernel_mode(), kernel_may_nest(), launch_environment(), has_region(), region_threads(),
          lone_levels(), record_if_any(), barrier_word(), current_work(), current_turn(),
          current_arguments(), few_arguments(), main_stack(), main_stack_used(),
          *static_cast<char*>(llvm_omp_get_dynamic_shared()));
  mention_variables_of_barriers();
}
#endif

#ifndef TENURE_AS_ONE_UNIT
[[gnu::weak]] void tenure::mention_variables_of_barriers() {}
[[gnu::weak]] const bool tenure::kProgramHasBarriers = false;
[[gnu::weak]] const bool tenure::kProgramHasLocks = false;
[[gnu::weak]] const bool tenure::kProgramHasCritical = false;
[[gnu::weak]] const bool tenure::kProgramHasLaneTurns = false;
#endif
