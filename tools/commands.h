#pragma once

// The subcommands. Each gives the process's exit status, or the error to print.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "frontends/loader/loader.h"
#include "tools/options.h"

namespace tenure::tool {

/// The file that execvp will run.
std::filesystem::path find_program(const std::string& name);
/// Replaces this process with `command`. If that fails it says why, and gives the status that a
/// shell would.
int become(std::vector<std::string> command);
/// The same, in the environment that `options` ask for.
Result<int> run(Options options, std::vector<std::string> command);
Result<int> print_environment(const Options& options);

enum class Format { kText, kJson };
/// These two may start this program again with `argv`, because the dynamic loader reads
/// LD_LIBRARY_PATH only at the start.
Result<int> print_info(const Options& options, Format format, char** argv);
Result<int> inspect(const Options& options, const std::string& path, Format format, char** argv);

/// Runs a freestanding GPU program with this process's environment. It too may start again.
Result<int> load(Options options, loader::Invocation invocation, char** argv);

}  // namespace tenure::tool
