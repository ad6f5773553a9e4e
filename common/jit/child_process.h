#pragma once

#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/ownership/system.h"

namespace tenure {

/// Runs `command`, whose first word is a path, with `input` as its standard input, and gives its
/// standard output. If it fails, the error holds what it wrote to standard error.
///
/// All three streams are files in memory, so nothing is on disk and no pipe can fill. The child
/// gets no other descriptor and no preloaded library, and has been reaped on return. Thread-safe.
Result<std::string> run_filter(std::vector<std::string> command, Bytes input);

}  // namespace tenure
