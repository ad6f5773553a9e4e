#pragma once

#include <span>
#include <string>

#include "common/base/error.h"

namespace tenure::cc {

/// `tenure cc` and `tenure c++`, with which `words` start. It replaces this process with the
/// compiler, so a result is either that of --print-flags or the status for a failure to start it.
Result<int> compile(std::span<const std::string> words);

}  // namespace tenure::cc
