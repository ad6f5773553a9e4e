#pragma once

#include <string_view>

#include "common/base/error.h"
#include "sim/ptx/syntax.h"

namespace tenure::sim::ptx {

inline constexpr size_t kMostTextBytes = size_t{256} << 20;
inline constexpr int kMostNestedScopes = 64;
inline constexpr uint64_t kMostVariableBytes = uint64_t{1} << 36;

/// Reads any bytes, in time and memory proportional to their number. Each .version starts a
/// module, and the modules point into `text`. An error gives the line.
Result<std::vector<syntax::Module>> parse(std::string_view text);

}  // namespace tenure::sim::ptx
