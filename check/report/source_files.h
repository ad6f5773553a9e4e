#pragma once

// The program's source files, where they can still be read. Thread-safe.

#include <optional>
#include <string>

#include "common/base/source_frame.h"
#include "common/os/process_wide.h"

namespace tenure {

/// Without its line ending. A file is read once.
TENURE_PROCESS_WIDE std::optional<std::string> source_line(const std::string& file, int line);

/// Relative if the file is below the current folder.
TENURE_PROCESS_WIDE std::string short_path(const std::string& file);

/// "sum.c:17:34", or without the column if that is not known.
std::string format_place(const SourceFrame& place);

}  // namespace tenure
