#pragma once

#include "check/events/observer.h"

namespace tenure::check {

/// How clang or flang has an OpenMP kernel's threads run, with the compilers' own numbers.
enum class ExecutionMode : uint8_t {
  kBare,
  /// A main thread runs the region, and wakes the others for each parallel part.
  kGeneric,
  kSpmd,
  /// The optimiser has made a generic kernel SPMD.
  kGenericSpmd,
};

/// Unset for any other compiler's kernel.
inline std::optional<ExecutionMode> execution_mode(const KernelLaunch& kernel) {
  // The mode is a variable of its own up to clang 17.
  for (const auto& [suffix, offset] :
       {std::pair("_kernel_environment", 2U), std::pair("_exec_mode", 0U)}) {
    const auto variable = kernel.find_variable(std::string(kernel.symbol) + suffix);
    if (!variable || variable->bytes.size() <= offset)
      continue;
    // The higher modes are SPMD with other shapes of loop.
    const auto mode = static_cast<ExecutionMode>(variable->bytes[offset]);
    return mode <= ExecutionMode::kGenericSpmd ? mode : ExecutionMode::kSpmd;
  }
  return std::nullopt;
}

}  // namespace tenure::check
