#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "tools/options.h"

namespace tenure::tool {

/// What `check` takes beyond the options of `run`, as it was typed.
struct CheckOptions {
  std::optional<std::string> findings;
  std::optional<std::string> sarif;
  std::vector<std::string> only;
  std::vector<std::string> skip;
  std::optional<std::string> suppress;
  /// For a source file.
  std::optional<std::string> targets;
  bool is_strict = false;
  bool allows_nothing = false;
  bool shows_excused = false;
  bool finds_nans = false;
};

/// Runs `command` on the device that suits it with the checks on, and gathers what all its
/// processes find. A source file in the program's place is built first.
Result<int> check(const Options& options, const CheckOptions& checks,
                  std::vector<std::string> command);

}  // namespace tenure::tool
