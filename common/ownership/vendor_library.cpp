#include "common/ownership/vendor_library.h"

#include <dlfcn.h>
#include <link.h>

#include <optional>

#include "common/base/text.h"
#include "common/os/environment.h"

namespace tenure {

Result<VendorLibrary> VendorLibrary::open(const char* override_variable,
                                          std::initializer_list<const char*> names) {
  if (const auto path = env::text(override_variable)) {
    auto library = DynamicLibrary::open(*path, RTLD_NODELETE);
    if (!library)
      return fail(library.error(), "cannot open the library that {} names", override_variable);
    return VendorLibrary(std::move(*library));
  }

  // The first name is the one that an installed driver has, so its error tells the most.
  std::optional<Error> first_error;
  for (const char* name : names) {
    auto library = DynamicLibrary::open(name, RTLD_NODELETE);
    if (library)
      return VendorLibrary(std::move(*library));
    if (!first_error)
      first_error = std::move(library.error());
  }
  return fail(*first_error, "no driver");
}

std::string VendorLibrary::path() const {
  link_map* map = nullptr;
  dlinfo(library_.handle(), RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return map->l_name;
}

Status VendorLibrary::check_complete() const {
  constexpr size_t kMostNamed = 4;
  if (missing_.empty())
    return {};
  if (missing_.size() <= kMostNamed)
    return fail("{} lacks {}", path(), join(missing_, ", "));
  return fail("{} lacks {} and {} more functions", path(),
              join(std::span(missing_).first(kMostNamed), ", "), missing_.size() - kMostNamed);
}

}  // namespace tenure
