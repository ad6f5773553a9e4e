#pragma once

// Kernels' symbols, in the programmer's terms.

#include <string>
#include <string_view>

namespace tenure {

/// "the target region in main at line 12" for an OpenMP kernel, and else "kernel NAME".
std::string describe_kernel(std::string_view symbol);

/// For lists: "main:12" for an OpenMP kernel, and else the demangled name.
std::string kernel_title(std::string_view symbol);

}  // namespace tenure
