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
};

/// Replaces this process with `command`, on the device that suits it and with the checks on.
Result<int> check(Options options, const CheckOptions& checks, std::vector<std::string> command);

}  // namespace tenure::tool
