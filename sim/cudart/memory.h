#pragma once

#include "sim/cudart/call.h"

namespace tenure::sim::cudart {

cudaPointerAttributes describe_pointer(const void* address);

/// Checks the arguments of a hint about managed memory. There is nothing to move, so that is all.
void check_managed_range(const void* address, size_t bytes);

}  // namespace tenure::sim::cudart
