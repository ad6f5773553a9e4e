#pragma once

// How a mapping's life ends: `lost` results, or a `leak`.

#include "sim/checks/mappings.h"
#include "sim/checks/shadow.h"
#include "sim/checks/timeline.h"

namespace tenure::sim::checks {

/// `exit` is the clause that ends the mapping.
void check_for_lost_results(const MappingPtr& mapping, const Clause& exit, Shadow& shadow,
                            const Timeline& timeline);

/// For a mapping that is still there at exit.
void report_leak(const Mapping& mapping);

}  // namespace tenure::sim::checks
