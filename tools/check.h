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
  bool is_strict = false;
  bool allows_nothing = false;
};

/// Runs `command` on the device that suits it with the checks on, and gathers what all its
/// processes find.
Result<int> check(Options options, const CheckOptions& checks,
                  const std::vector<std::string>& command);

}  // namespace tenure::tool
