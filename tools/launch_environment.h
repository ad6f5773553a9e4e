#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "common/base/error.h"
#include "tools/options.h"

namespace tenure::tool {

/// New values of variables; an empty one is to be unset.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

void set_unless_given(EnvironmentChanges& changes, const char* name, const std::string& value);

/// Checks that the file can be written, and makes its path absolute, because the program and its
/// children may change folder.
Result<std::string> output_path(const std::string& given);

/// What puts `options` into effect, on top of this process's environment. The user's own preloads
/// and paths are kept, and those from an earlier use of Tenure are replaced.
Result<EnvironmentChanges> launch_environment(const Options& options,
                                              const std::optional<std::filesystem::path>& program);

/// Changes this process's environment. The result is whether any variable had another value.
bool apply(const EnvironmentChanges& changes);

/// For a command that opens the plugins by hand, and so needs no preloads. It may start this
/// program again with `argv`, since the loader reads its paths only once.
Status apply_to_this_process(Options options, char** argv);

/// One word for a POSIX shell.
std::string shell_quoted(std::string_view text);
/// Commands for a POSIX shell.
std::string as_shell_commands(const EnvironmentChanges& changes);

}  // namespace tenure::tool
