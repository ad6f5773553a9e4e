#pragma once

#include <string>
#include <vector>

#include "common/image/image.h"

namespace tenure::tool {

/// The device images inside a program, library or object file, in the file's order. A damaged image
/// is listed as the error that says why.
std::vector<Result<Image>> find_embedded_images(Bytes file);

/// The list is empty for bitcode and for a fat binary, whose kernels are not known.
std::vector<std::string> kernel_symbols(const Image& image);

/// Whether the file has `requires unified_shared_memory`. That shows from clang 19 on.
bool requires_unified_memory(Bytes file);

/// The oldest architecture that can run the PTX of the file's CUDA kernels, such as 80 for sm_80.
/// It is zero if the kernels have no PTX, and unset if the file has no such kernels.
std::optional<uint32_t> architecture_for_cuda(Bytes file);

/// A cubin with line tables carries its PTX along.
bool holds_ptx(const Image& image);

}  // namespace tenure::tool
