#pragma once

// Kernels' symbols, in the programmer's terms.

#include <string>
#include <string_view>

namespace tenure {

/// Whether the kernel was written as one, in CUDA, HIP or their like, and is not what clang or GCC
/// has made of a directive.
bool is_cuda_kernel(std::string_view symbol);

/// "the target region in main at line 12" for an OpenMP kernel, and else "kernel NAME".
std::string describe_kernel(std::string_view symbol);

/// For lists: "main:12" for an OpenMP kernel, and else the demangled name.
std::string kernel_title(std::string_view symbol);

}  // namespace tenure
