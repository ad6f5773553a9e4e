#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/base/error.h"
#include "tools/options.h"

namespace tenure::tool {

/// The libraries that take the place of LLVM's, by having the same sonames. Each file's own name
/// starts with libtenure_. `program` is unset when the environment is for anything.
Result<std::vector<std::filesystem::path>> choose_preloads(
    const Options& options, const std::optional<std::filesystem::path>& program);

}  // namespace tenure::tool
