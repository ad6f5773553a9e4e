// The runtime as one unit: for NVIDIA's GPUs, and to be copied into each file that is compiled.

#define TENURE_AS_ONE_UNIT

#include "../waiting_locks.cpp"
#include "barriers.cpp"
#include "core.cpp"
#include "critical.cpp"
#include "lane_turns.cpp"

// There is no telling. On AMD's GPUs a lane that has to wait then ends the kernel with a message.
const bool tenure::kProgramHasLocks = false;
