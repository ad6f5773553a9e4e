#include "common/device/plugin_interface.h"

#include <dlfcn.h>

#include "common/ownership/dynamic_library.h"

namespace tenure {

Result<PluginInterface*> PluginInterface::open(const std::string& path) {
  const auto library = TENURE_TRY(DynamicLibrary::open(path, RTLD_NODELETE));
  const auto* exported = library.find<const PluginExport>("tenure_plugin_export");
  if (exported == nullptr || std::string_view(exported->build_identity) != kBuildIdentity)
    return fail(Error::Kind::kFailedStart,
                "{} is from another build of Tenure; parts of two installations are mixed: "
                "reinstall Tenure, and check LD_PRELOAD and LD_LIBRARY_PATH",
                path);
  return exported->interface;
}

Result<Plugin*> open_plugin_file(const std::string& path) {
  return &TENURE_TRY(PluginInterface::open(path))->start();
}

}  // namespace tenure
