#include "plugins/host/source_line.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>

#include <memory>

#include "common/ownership/dynamic_library.h"
#include "common/ownership/system.h"

namespace tenure::host {
namespace {

const link_map* image_at(uintptr_t address) {
  dl_find_object found{};
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0)
    return nullptr;
  // Images are loaded from descriptors.
  return std::string_view(found.dlfo_link_map->l_name).starts_with("/proc/") ? found.dlfo_link_map
                                                                             : nullptr;
}

}  // namespace

bool is_in_image(uintptr_t address) { return image_at(address) != nullptr; }

// Only a program that has crashed needs libdw, so it is not linked.
#define TENURE_LIBDW(function) libdw->find<decltype(function)>(#function)

std::string source_line_of(uintptr_t address) {
  const link_map& image = *image_at(address);
  const Result<DynamicLibrary> libdw = DynamicLibrary::open("libdw.so.1");
  const int fd = libdw ? open(image.l_name, O_RDONLY | O_CLOEXEC) : -1;
  if (fd < 0)
    return "";
  const Descriptor file(fd);
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
      TENURE_LIBDW(dwarf_begin)(fd, DWARF_C_READ), TENURE_LIBDW(dwarf_end));

  // clang writes no index of addresses, so each unit is asked.
  Dwarf_Die root;
  for (Dwarf_CU* unit = nullptr; TENURE_LIBDW(dwarf_get_units)(dwarf.get(), unit, &unit, nullptr,
                                                               nullptr, &root, nullptr) == 0;) {
    Dwarf_Line* row = TENURE_LIBDW(dwarf_getsrc_die)(&root, address - image.l_addr);
    if (int line = 0; row != nullptr && TENURE_LIBDW(dwarf_lineno)(row, &line) == 0 && line != 0)
      if (const char* source = TENURE_LIBDW(dwarf_linesrc)(row, nullptr, nullptr))
        return fmt::format("{}:{}", source, line);
  }
  return "";
}

}  // namespace tenure::host
