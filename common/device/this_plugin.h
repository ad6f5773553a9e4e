#pragma once

#include "common/device/plugin.h"

namespace tenure {

/// The one Plugin of this shared library, over backend::kDescription.
extern constinit Plugin this_plugin;

/// Starts it, and ties its end to the process's: see "Teardown" in docs/architecture.md.
void start_this_plugin();

}  // namespace tenure
