#pragma once

#include "check/costs/counted_kernel.h"

namespace tenure::check {

/// Gives each instruction's counts to its line of source. `copies` are of one kernel.
KernelCost sum_by_line(std::span<const CountedKernel* const> copies);

}  // namespace tenure::check
