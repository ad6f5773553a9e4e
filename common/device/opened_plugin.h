#pragma once

#include <string>

#include "common/base/error.h"
#include "common/device/plugin.h"

namespace tenure {

/// Loads and starts the plugin at `path`, which then stays until the process exits.
Result<Plugin*> open_plugin_file(const std::string& path);

}  // namespace tenure
