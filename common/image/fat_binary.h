#pragma once

// NVIDIA's container of cubins and PTX. The driver chooses among them, and unpacks them.

#include "common/base/bytes.h"
#include "common/base/error.h"

namespace tenure {

struct FatBinary {
  static bool has_magic(Bytes bytes);
  /// Checks that every entry lies within `bytes`, since the driver is told no length.
  static Result<FatBinary> read(Bytes bytes);

  /// 80 for sm_80.
  uint32_t oldest_architecture = UINT32_MAX;
  bool holds_ptx = false;
};

}  // namespace tenure
