#pragma once

#include "common/os/process_wide.h"

namespace tenure {

/// Takes the process's next `count` device numbers, and returns the first.
///
/// libomptarget numbers a plugin's devices when that plugin first accepts an image, and before 18
/// never tells it the result. Plugins that call this at the same moment arrive at the same numbers.
TENURE_PROCESS_WIDE int claim_device_numbers(int count);

}  // namespace tenure
