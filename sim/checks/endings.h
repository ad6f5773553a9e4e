#pragma once

// How a mapping's life ends: `lost` results, or a `leak`.

#include "sim/checks/mappings.h"
#include "sim/checks/shadow.h"
#include "sim/checks/work_history.h"

namespace tenure::sim::checks {

/// `exit` is the clause that ends the mapping.
void check_for_lost_results(const MappingPtr& mapping, const Clause& exit, Shadow& shadow,
                            const WorkHistory& history);

/// For a mapping that is still there at exit.
void report_leak(const MappedData& mapping);

}  // namespace tenure::sim::checks
