#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tenure::host {

/// Whether `address` lies in an image that a host device has loaded. It allocates nothing.
bool is_in_image(uintptr_t address);

/// "file.c:12" for the code at such an address. Empty without line tables, or without libdw.
std::string source_line_of(uintptr_t address);

}  // namespace tenure::host
