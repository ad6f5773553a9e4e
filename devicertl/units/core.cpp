// `tenure cc` compiles the files of this folder. For AMD's GPUs this one, barriers.cpp,
// critical.cpp and locks.cpp are the members of an archive, and the runtime learns what a program
// uses from which of them the linker takes. See Layout in team.h.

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

#ifndef TENURE_AS_ONE_UNIT
[[gnu::weak]] const bool tenure::kProgramHasBarriers = false;
[[gnu::weak]] const bool tenure::kProgramHasLocks = false;
[[gnu::weak]] const bool tenure::kProgramHasCriticalLocks = false;
#endif
