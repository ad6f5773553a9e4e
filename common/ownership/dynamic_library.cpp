#include "common/ownership/dynamic_library.h"

#include <link.h>

#include <climits>

namespace tenure {

std::string own_folder() {
  Dl_info info{};
  link_map* self = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &info, reinterpret_cast<void**>(&self),
          RTLD_DL_LINKMAP);
  // The loader's $ORIGIN, which it made absolute before the program could change folder.
  char folder[PATH_MAX] = "";
  dlinfo(self, RTLD_DI_ORIGIN, folder);
  return std::string(folder) + '/';
}

}  // namespace tenure
