#pragma once

// The terms on which a checking build's device code is optimised, beside its pins (pins.h).

#include <string>
#include <string_view>

namespace tenure::cc {

/// LLVM's options for every later step. OpenMP's optimiser may simplify the device runtime, but not
/// change where variables lie. It may drop barriers that order nothing, since each of the program's
/// own has a hint. On AMD, one lane would do the atomic updates of its warp, and an array that is
/// overrun would be in registers.
inline constexpr const char* kRestraints[] = {
    "-openmp-opt-disable-deglobalization", "-amdgpu-atomic-optimizer-strategy=None",
    "-disable-promote-alloca-to-vector", "-disable-promote-alloca-to-lds"};

/// Takes and gives LLVM's textual IR. It lets the optimiser at the functions, and takes back the
/// promises by which that could see through a pin or assume a mistake away.
std::string set_optimiser_terms(std::string_view original);

}  // namespace tenure::cc
