#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/ownership/system.h"

namespace tenure {

struct Finished {
  /// "exited with status 1".
  std::string describe_failure() const;

  /// As waitpid gives it. It is unknown if this process ignores SIGCHLD or reaps every child.
  std::optional<int> status;
  std::string output;
  std::string errors;
};

/// Runs `command`, whose first word is a path, with `input` as its standard input.
///
/// All three streams are files in memory, so nothing is on disk and no pipe can fill. The child
/// gets no other descriptor and no preloaded library, and has been reaped on return. Thread-safe.
Result<Finished> run_to_end(std::vector<std::string> command, Bytes input);

/// The same for its standard output. If it fails, the error holds what it wrote to standard error.
Result<std::string> run_filter(std::vector<std::string> command, Bytes input);

}  // namespace tenure
