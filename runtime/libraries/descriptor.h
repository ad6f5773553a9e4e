#pragma once

#include <optional>
#include <vector>

#include "common/base/error.h"
#include "common/base/host_range.h"
#include "common/image/target.h"
#include "runtime/compiler_abi.h"

namespace tenure::runtime {

/// What a program or library registers, in one form for every compiler. The names and images stay
/// where they are.
struct Contents {
  struct Kernel {
    HostAddress region;
    const char* name;
  };

  struct Variable {
    Range host;
    const char* name;
    /// A function with the `indirect` clause, which is mapped so that pointers to it translate.
    bool is_function;
  };

  struct Image {
    /// Without its wrapper.
    Bytes bytes;
    /// What it may be for.
    std::vector<Target> targets;
  };

  /// `llvm_version` is missing if the object was not linked with libomptarget.
  static Result<Contents> read(const tgt_descriptor& descriptor, std::optional<int> llvm_version);

  int compiler_version = 0;
  std::vector<Kernel> kernels;
  std::vector<Variable> variables;
  std::vector<int64_t> requirements;
  std::vector<Image> images;
  /// All of them, in the one layout that plugins know.
  std::vector<tgt_entry> entries;
};

}  // namespace tenure::runtime
