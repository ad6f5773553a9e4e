#pragma once

// How the host's code of a checking build comes to tell of its accesses. See check/instrument.

#include <filesystem>
#include <string>
#include <vector>

#include "tools/cc/request.h"

namespace tenure::cc {

/// For clang, when it compiles.
std::vector<std::string> flags_to_instrument_host();

/// For gfortran, when it compiles.
std::vector<std::string> flags_to_instrument_gccs_host();

/// For any compiler, when it links. `libraries` is Tenure's folder of them. For Fortran they must
/// come after the program's objects.
std::vector<std::string> flags_to_link_host_checks(const std::filesystem::path& libraries,
                                                   Language language);

}  // namespace tenure::cc
