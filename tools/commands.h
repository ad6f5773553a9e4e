#pragma once

// The subcommands. Each gives the process's exit status, or the error to print.

#include <string>
#include <vector>

#include "common/basics/error.h"
#include "tools/options.h"

namespace tenure::tool {

/// Replaces this process with `command`.
Result<int> run(const Options& options, std::vector<std::string> command);
Result<int> print_environment(const Options& options);

enum class Format { kText, kJson };
/// It may start this program again with `argv`, since the loader reads its paths only once.
Result<int> print_info(const Options& options, Format format, char** argv);

}  // namespace tenure::tool
