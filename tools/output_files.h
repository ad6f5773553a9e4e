#pragma once

// Files that start empty, and that the processes of a run add to. Each is named by an option or by
// its variable. These functions set the variable, so that the processes find the file.

#include <filesystem>

#include "check/report/files.h"
#include "tools/options.h"

namespace tenure::tool {

Status start_findings(const char* variable, const std::optional<std::string>& typed,
                      FindingFormat format, const std::filesystem::path& program);

/// `program` is as it was typed.
Status start_page(const Options& options, const std::string& program, bool has_findings);

}  // namespace tenure::tool
