#pragma once

#include <optional>
#include <string>

#include "common/base/error.h"
#include "common/ownership/system.h"

namespace tenure {

/// What LLVM bitcode says about itself, read without LLVM.
struct BitcodeHeader {
  static bool has_magic(Bytes bytes);
  static Result<BitcodeHeader> read(Bytes bytes);

  /// The major version of the LLVM that wrote it. Unset for a vendor's own numbering.
  std::optional<int> llvm_version;
  std::string triple;
  /// The first "target-cpu" and "target-features" among its functions. Empty if none has any.
  std::string processor;
  std::string features;
};

}  // namespace tenure
