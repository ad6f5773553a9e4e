#pragma once

#include <dlfcn.h>
#include <tenure/extension.h>

#include "common/basics/dynamic_library.h"
#include "common/device/plugin.h"
#include "tools/installation.h"

namespace tenure::tool {

/// Loads and starts a plugin, which then stays until the process exits.
inline Result<Plugin*> open_plugin(const char* name) {
  const auto library = TENURE_TRY(DynamicLibrary::open(plugin_path(name), RTLD_NODELETE));
  auto* get = library.find<decltype(tenure_get_extension)>("tenure_get_extension");
  const tenure_extension* extension = get != nullptr ? get(TENURE_EXTENSION_VERSION) : nullptr;
  if (extension == nullptr)
    return fail("{} is not a plugin of this version of Tenure", plugin_path(name).string());
  return static_cast<Plugin*>(extension->plugin());
}

}  // namespace tenure::tool
