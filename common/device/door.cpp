#include "common/device/door.h"

#include <dlfcn.h>

#include "common/ownership/dynamic_library.h"

namespace tenure {

Result<Door*> Door::open(const std::string& path) {
  const auto library = TENURE_TRY(DynamicLibrary::open(path, RTLD_NODELETE));
  const auto* doorway = library.find<const Doorway>("tenure_doorway");
  if (doorway == nullptr || std::string_view(doorway->build_identity) != kBuildIdentity)
    return fail(Error::Kind::kFailedStart, "{} is from another build of Tenure; {}", path,
                kReinstallAdvice);
  return doorway->door;
}

Result<Plugin*> open_plugin_file(const std::string& path) {
  return &TENURE_TRY(Door::open(path))->start();
}

}  // namespace tenure
