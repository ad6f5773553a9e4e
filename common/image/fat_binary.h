#pragma once

// NVIDIA's container of cubins and PTX. The driver chooses among them, and unpacks them.

#include <optional>
#include <vector>

#include "common/base/bytes.h"
#include "common/base/error.h"

namespace tenure {

struct FatBinary {
  /// An image, as fatbinary of CUDA 12 and 13 describes it. NVIDIA does not document this.
  struct Header {
    enum Kind : uint16_t { kPtx = 1, kCubin = 2 };
    enum Flag : uint64_t { kLz4 = 0x2000, kZstd = 0x8000 };

    uint16_t kind;
    uint32_t header_bytes;
    uint64_t body_bytes;
    uint32_t compressed_bytes;
    uint32_t options[2];
    uint32_t architecture;  ///< 80 for sm_80.
    uint64_t name;
    uint64_t flags;
    uint64_t reserved;
    uint64_t expanded_bytes;
  };
  struct Entry : Header {
    Bytes body;
  };

  static bool has_magic(Bytes bytes);
  /// Checks that every entry lies within `bytes`, since the driver is told no length.
  static Result<FatBinary> read(Bytes bytes);

  std::vector<Entry> entries;
  uint32_t oldest_architecture = UINT32_MAX;
  std::optional<uint32_t> oldest_ptx;
  size_t bytes = 0;  ///< With its header.
};

}  // namespace tenure
