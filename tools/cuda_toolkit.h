#pragma once

// Building a source file that is written in CUDA, or that calls it.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/base/error.h"

namespace tenure::tool {

/// The folder that has bin/nvcc.
std::optional<std::filesystem::path> find_toolkit();

/// nvcc's command for a program that the software GPU can run. `target` is as for `--for`.
Result<std::vector<std::string>> nvcc_command(const std::filesystem::path& source,
                                              const std::filesystem::path& program,
                                              const std::optional<std::string>& target);

/// The flags that let a program in C or C++ call CUDA and cuBLAS. They change nothing for a program
/// that does not, and must come after the source file. Without a toolkit there are none.
std::vector<std::string> options_for_cuda_calls();

}  // namespace tenure::tool
