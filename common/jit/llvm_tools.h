#pragma once

#include <optional>
#include <string>

#include "common/base/error.h"

namespace tenure {

/// The path of LLVM's tool `name`: from TENURE_JIT_TOOLS if that is set, or else from PATH, where
/// it must be of the major `version`. An older tool cannot read the bitcode, and a newer one may
/// not keep the conventions of the device runtime in it.
Result<std::string> find_llvm_tool(const std::string& name, std::optional<int> version);

}  // namespace tenure
