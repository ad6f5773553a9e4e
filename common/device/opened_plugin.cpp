#include "common/device/opened_plugin.h"

#include <dlfcn.h>
#include <tenure/extension.h>

#include "common/process/dynamic_library.h"

namespace tenure {

Result<Plugin*> open_plugin_file(const std::string& path) {
  const auto library = TENURE_TRY(DynamicLibrary::open(path, RTLD_NODELETE));
  auto* get = library.find<decltype(tenure_get_extension)>("tenure_get_extension");
  const tenure_extension* extension = get != nullptr ? get(TENURE_EXTENSION_VERSION) : nullptr;
  if (extension == nullptr)
    return fail("{} is not a plugin of this version of Tenure", path);
  return static_cast<Plugin*>(extension->plugin());
}

}  // namespace tenure
