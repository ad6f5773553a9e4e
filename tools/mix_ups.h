#pragma once

// What is said about a command line that was probably meant otherwise.

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "common/base/error.h"
#include "tools/options.h"
#include "tools/reference.h"

namespace tenure::tool {

/// For a first word that is no command.
Failure refuse_command(const Reference& reference, const std::string& word);
/// For an option that `command` lacks. `command` is empty if the option came before any.
Failure refuse_option(const Reference& reference, const std::string& command,
                      const std::string& word);
/// For one of our options that comes after the program's name, and so is the program's.
void warn_of_late_option(const std::string& word, const std::string& program);

/// `words` are those of `tenure cc` or its kin, from the command on.
Status refuse_options_for_running(std::span<const std::string> words);
Status refuse_to_run_source(const std::filesystem::path& program);

/// --check and TENURE_CHECK guard the host device, and TENURE_CHECKS watches software GPUs. This
/// warns if one is asked for where it can do nothing, since the run would look like a clean check.
void warn_of_idle_checks(const Options& options,
                         const std::optional<std::filesystem::path>& program);

/// --transfers and --profile listen to Tenure's runtime, which GCC's programs do not use.
void warn_of_gccs_runtime(const Options& options, const std::filesystem::path& program);

}  // namespace tenure::tool
