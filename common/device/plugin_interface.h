// How Tenure's runtime, front ends and command reach a plugin. They work on its C++ objects with
// their own copy of the code, so both must come from the same build.

#pragma once

#include <string>

#include "common/base/error.h"
#include "common/device/plugin.h"

namespace tenure {

/// Each plugin has one, for as long as the process lasts.
class PluginInterface {
 public:
  /// Loads the plugin at `path`. Its driver is not started.
  static Result<PluginInterface*> open(const std::string& path);

  /// Starts it, the first time. If it has no devices, visits say why.
  virtual Plugin& start() = 0;

 protected:
  ~PluginInterface() = default;
};

/// A digest of the sources in common/ and of the compiler.
extern const char kBuildIdentity[];

/// What a plugin exports as `tenure_plugin_export`. It is the one layout that builds must agree on.
struct PluginExport {
  const char* build_identity;
  PluginInterface* interface;
};

/// PluginInterface::open, and then PluginInterface::start.
Result<Plugin*> open_plugin_file(const std::string& path);

}  // namespace tenure
