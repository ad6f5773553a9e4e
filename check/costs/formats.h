#pragma once

#include "check/costs/kernel_cost.h"
#include "check/report/html.h"

namespace tenure::check {

/// For a terminal. It has only each kernel's dearest accesses.
std::string costs_as_text(std::span<const KernelCost> kernels, Vendor vendor);
Html costs_as_html(std::span<const KernelCost> kernels, Vendor vendor);
std::string costs_as_json(std::span<const KernelCost> kernels);

}  // namespace tenure::check
