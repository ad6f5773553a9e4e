#pragma once

#include <span>
#include <string>

#include "common/base/error.h"

namespace tenure::fc {

/// `tenure fc`, with which `words` start. It may replace this process with a compiler.
Result<int> compile(std::span<const std::string> words);

}  // namespace tenure::fc
