// The runtime as one unit: for NVIDIA's GPUs, and to be copied into each file that is compiled.

#define TENURE_AS_ONE_UNIT

// A checking build runs ThreadSanitizer's pass after this has been copied into a file. The pass
// must not make the runtime's atomic operations call the runtime.
#ifdef TENURE_IN_EACH_FILE
#pragma clang attribute push([[clang::disable_sanitizer_instrumentation]], apply_to = function)
#endif

#include "../waiting_locks.cpp"
#include "barriers.cpp"
#include "core.cpp"
#include "critical.cpp"
#include "lane_turns.cpp"

// There is no telling. On AMD's GPUs a lane that has to wait then ends the kernel with a message.
const bool tenure::kProgramHasLocks = false;

#ifdef TENURE_IN_EACH_FILE
#pragma clang attribute pop
#endif
