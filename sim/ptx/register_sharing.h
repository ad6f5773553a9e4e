#pragma once

#include "sim/ptx/flow_order.h"
#include "sim/ptx/program.h"

namespace tenure::sim::ptx {

/// Gives one slot to registers that are never live together. Compilers name a new register for each
/// value, and a warp that touched them all would not stay in the host's cache.
void share_registers(Function& function, const std::vector<Blocks>& predecessors);

}  // namespace tenure::sim::ptx
