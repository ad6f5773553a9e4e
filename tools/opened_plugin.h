#pragma once

#include "common/device/plugin_interface.h"
#include "tools/installation.h"

namespace tenure::tool {

inline Result<Plugin*> open_plugin(const char* name) { return open_plugin_file(plugin_path(name)); }

}  // namespace tenure::tool
