#pragma once

// How a checking build's device code can be optimised, and still make the accesses of its source.
//
// The compiler emits that code unoptimised. Each access that another thread could share is then
// *pinned* between two empty pieces of assembly, which claim to touch all memory and to use what
// was loaded. So the optimiser can neither remove, add, merge nor move it. Pins cost nothing when
// the code runs, and calls, arithmetic and a thread's own variables are optimised as usual.

#include <string>
#include <string_view>

namespace tenure::cc {

/// Takes and gives LLVM's textual IR.
std::string pin_accesses(std::string_view ir);

}  // namespace tenure::cc
