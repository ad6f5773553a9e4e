#pragma once

namespace tenure::openmp {

/// A major version of LLVM: of a libomptarget, or of the clang that built an image.
enum class LlvmVersion : int { k14 = 14, k15, k16, k17, k18 };

}  // namespace tenure::openmp
