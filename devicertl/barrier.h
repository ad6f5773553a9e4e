#pragma once

#include "team.h"

namespace tenure {

/// For the barriers that the hardware lacks. See barrier.cpp.
TENURE_BLOCK_VARIABLE(u32, barrier_word)

/// Waits for all the threads of the region, of which the caller is one.
void sync_region();

}  // namespace tenure
