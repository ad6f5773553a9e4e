#pragma once

// How the host's code of a checking build comes to tell of its accesses. See check/instrument.

#include <filesystem>
#include <string>
#include <vector>

namespace tenure::cc {

/// For clang, when it compiles.
std::vector<std::string> flags_to_instrument_host();

/// For any compiler, when it links. `libraries` is Tenure's folder of them.
std::vector<std::string> flags_to_link_host_checks(const std::filesystem::path& libraries);

/// For gfortran, when it compiles.
std::vector<std::string> flags_to_instrument_gccs_host();

/// What a Fortran program needs as well. They must come after its objects.
std::vector<std::string> flags_to_link_fortran_checks(const std::filesystem::path& libraries);

}  // namespace tenure::cc
