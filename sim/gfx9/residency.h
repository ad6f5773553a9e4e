#pragma once

#include "sim/gfx9/decoder.h"
#include "sim/gfx9/launch.h"

namespace tenure::sim::gfx9 {

uint32_t waves_per_compute_unit(Processor processor);

/// How many work-groups of that size and with that much LDS one compute unit holds at once.
Residency resident_groups(Processor processor, const KernelDescriptor& kernel, uint32_t threads,
                          uint32_t lds_bytes);

}  // namespace tenure::sim::gfx9
