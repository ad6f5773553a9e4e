#pragma once

// Clang puts each local variable whose address is taken on the device's heap, in case another
// thread gets that address. OpenMP's optimiser would move most of them back to the stack, but a
// checking build must keep that from the program's variables. So it is done here.

#include <string>
#include <string_view>

namespace tenure::cc {

/// How the names of the moved variables begin.
inline constexpr std::string_view kOwnVariable = "%own.";

/// Takes and gives LLVM's textual IR. It moves the variables of each function that can neither
/// begin a parallel region nor come to a barrier. They start unset, as they would on the heap.
std::string move_own_variables_to_stack(std::string_view ir);

}  // namespace tenure::cc
