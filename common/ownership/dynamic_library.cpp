#include "common/ownership/dynamic_library.h"

#include <dlfcn.h>
#include <link.h>

#include <climits>

namespace tenure {

Result<void*> open_shared_object(const std::string& name, int extra_flags) {
  if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | extra_flags))
    return handle;
  const char* reason = dlerror();
  return reason != nullptr ? fail("{}", reason) : fail("{} is not loaded", name);
}

Status close_shared_object(void* handle) {
  if (dlclose(handle) != 0)
    return fail("dlclose failed: {}", dlerror());
  return {};
}

void* find_symbol(void* handle, const char* name) { return dlsym(handle, name); }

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
