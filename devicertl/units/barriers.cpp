// All that makes a region's threads wait for each other.

#include "../barrier.cpp"
#include "../dynamic_loops.cpp"
#include "../reduction.cpp"

const bool tenure::kProgramHasBarriers = true;
