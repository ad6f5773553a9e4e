#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "tools/cc/request.h"

namespace tenure::fc {

/// The Fortran compilers, in the order in which they are tried.
std::vector<std::filesystem::path> compilers_in_path();

/// Builds nothing, and fails with what the machine lacks.
Status can_build(const cc::Request& request);

/// `tenure fc`, with which `words` start. It may replace this process with a compiler.
Result<int> compile(std::span<const std::string> words);

}  // namespace tenure::fc
