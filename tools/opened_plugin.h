#pragma once

#include "common/device/door.h"
#include "tools/installation.h"

namespace tenure::tool {

inline Result<Plugin*> open_plugin(const char* name) { return open_plugin_file(plugin_path(name)); }

}  // namespace tenure::tool
