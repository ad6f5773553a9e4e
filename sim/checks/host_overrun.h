#pragma once

// `out-of-bounds` on the host: a map reaches past the end of a block from malloc.

#include "sim/checks/mappings.h"

namespace tenure::sim::checks {

/// It knows glibc's blocks, and only if the section starts where one does.
void check_host_extent(const Mapping& mapping);

}  // namespace tenure::sim::checks
