// All that makes a region's threads wait for each other.

#include "../barrier.cpp"
#include "../dynamic_loops.cpp"
#include "../mention.h"
#include "../reduction.cpp"

#if TENURE_LOSES_BLOCK_VARIABLES
/// clang's own, through which a reduction gathers the values of warps.
[[gnu::weak]] TENURE_IN_BLOCK u32 __openmp_nvptx_data_transfer_temporary_storage[64];

void tenure::mention_variables_of_barriers() {
  mention(shared_loop(), warp_values(), *(u32*)__openmp_nvptx_data_transfer_temporary_storage);
}
#endif

const bool tenure::kProgramHasBarriers = true;
