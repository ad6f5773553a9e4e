#pragma once

// libomptarget offers no image to a plugin without devices, so another plugin has to speak for it.
// Thread-safe.

#include <optional>
#include <string>

#include "common/os/process_wide.h"

namespace tenure {

/// `family` names the plugin's kind of device, as "NVIDIA" does.
TENURE_PROCESS_WIDE void note_absent_plugin(std::string_view family, std::string reason);
/// Unset if that plugin has devices, or has not started.
TENURE_PROCESS_WIDE std::optional<std::string> why_plugin_is_absent(std::string_view family);

}  // namespace tenure
