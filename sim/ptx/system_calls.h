#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "sim/ptx/program.h"

namespace tenure::sim::ptx {

/// vprintf, malloc, free and __assertfail, by name.
std::span<const std::pair<std::string_view, SystemCall>> system_calls();

}  // namespace tenure::sim::ptx
