#pragma once

// Building a source file that is written in CUDA, or that calls it.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/base/error.h"

namespace tenure::tool {

/// nvcc's command for a program that the software GPU can run. `target` is as for `--for`.
Result<std::vector<std::string>> nvcc_command(const std::filesystem::path& source,
                                              const std::filesystem::path& program,
                                              const std::optional<std::string>& target);

/// What lets a program in C or C++ call CUDA and cuBLAS, and changes nothing for one that does not.
/// They come after the source file. There are none without a toolkit.
std::vector<std::string> options_for_cuda_calls();

}  // namespace tenure::tool
