#pragma once

#include "check/costs/kernel_cost.h"

namespace tenure::check {

/// Something to try for each figure that is both bad and a fair part of the kernel's cost.
std::vector<Advice> advise(const KernelCost& kernel);

}  // namespace tenure::check
