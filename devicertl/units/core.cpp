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

#ifndef TENURE_AS_ONE_UNIT
[[gnu::weak]] const bool tenure::kProgramHasBarriers = false;
[[gnu::weak]] const bool tenure::kProgramHasLocks = false;
[[gnu::weak]] const bool tenure::kProgramHasCritical = false;
[[gnu::weak]] const bool tenure::kProgramHasLaneTurns = false;
#endif
