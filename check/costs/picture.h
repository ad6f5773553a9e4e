#pragma once

#include "check/costs/kernel_cost.h"
#include "check/report/html.h"

namespace tenure::check {

/// Which bytes or banks the lanes touch in the access's worst request. It is empty if that request
/// would not show what is wrong.
Html draw_worst_request(const KernelCost& kernel, const AccessCost& access);

}  // namespace tenure::check
