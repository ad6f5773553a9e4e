#pragma once

// A checking build keeps a thread's own variables on its stack, and has them start as a copy of
// unset bytes, so that the checker finds their use before they are set.
//
// Clang puts each local variable whose address is taken on the device's heap, in case another
// thread gets that address. OpenMP's optimiser would move most of them back to the stack, but a
// checking build must keep that from the program's variables. So it is done here.

#include <string>
#include <string_view>

namespace tenure::cc {

/// Takes and gives LLVM's textual IR. It moves the variables of each function that can neither
/// begin a parallel region nor come to a barrier. Those start unset, as they would on the heap, and
/// so does each number, pointer or array of numbers that some path uses before setting it.
std::string prepare_own_variables(std::string_view ir);

}  // namespace tenure::cc
