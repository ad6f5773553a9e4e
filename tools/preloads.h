#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/base/error.h"
#include "tools/options.h"

namespace tenure::tool {

/// The libraries that take the place of LLVM's, by having the same sonames. Each file's own name
/// starts with libtenure_. `program` is unset for `tenure env`, whose environment must suit any
/// program.
Result<std::vector<std::filesystem::path>> choose_preloads(
    const Options& options, const std::optional<std::filesystem::path>& program);

/// libomptarget 16 finds its plugins only through LD_LIBRARY_PATH, because libLLVM opens them. This
/// gives their folder, if the program links that version.
std::optional<std::filesystem::path> stock_plugin_folder(const std::filesystem::path& program);

}  // namespace tenure::tool
