#pragma once

#include "check/watch/checker.h"

namespace tenure::check {

/// From now on, if the host faults on the memory of this library's devices, that is the finding
/// `device-memory`, and ends the process. The checker must last for ever.
void report_host_faults_to(Checker& checker);

}  // namespace tenure::check
