#pragma once

// What plugins under LLVM's libomptarget must know of each other. Thread-safe.

#include <optional>
#include <string>

#include "common/os/process_wide.h"

namespace tenure {

/// libomptarget offers no image to a plugin without devices, so another plugin has to speak for it.
/// `family` names the plugin's kind of device, as "NVIDIA" does.
TENURE_PROCESS_WIDE void note_absent_plugin(std::string_view family, std::string reason);
/// Unset if that plugin has devices, or has not started.
TENURE_PROCESS_WIDE std::optional<std::string> why_plugin_is_absent(std::string_view family);

/// Takes the process's next `count` device numbers, and returns the first.
///
/// libomptarget numbers a plugin's devices when that plugin first accepts an image, and before 18
/// never tells it the result. Plugins that call this at the same moment arrive at the same numbers.
TENURE_PROCESS_WIDE int claim_device_numbers(int count);

}  // namespace tenure
