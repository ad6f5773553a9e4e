#pragma once

// What the functions of one file's device code may come to do, whatever they call. A function that
// is defined elsewhere, or called through a pointer, may do anything.

#include <set>
#include <string_view>

#include "tools/cc/llvm_text.h"

namespace tenure::cc {

using FunctionNames = std::set<std::string_view>;

/// Those that may begin a parallel region or come to a barrier.
FunctionNames find_functions_that_meet(const IrModule& module);
/// Those that may begin one parallel region within another, as the device runtime means it.
FunctionNames find_functions_that_nest(const IrModule& module);

}  // namespace tenure::cc
