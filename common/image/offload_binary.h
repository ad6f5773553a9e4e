#pragma once

#include <string_view>
#include <vector>

#include "common/base/bytes.h"
#include "common/base/error.h"

namespace tenure {

/// The wrapper that clang puts around device images from version 15 on. From 23 one may hold
/// several. Every view points into the bytes that were read.
struct OffloadBinary {
  struct Member {
    Bytes image;
    /// It may be empty.
    std::string_view triple;
  };

  std::vector<Member> members;
  /// The length of the wrapper with its contents. In a section, the next may follow after padding.
  size_t size = 0;
};

bool is_offload_binary(Bytes bytes);

/// Reads the wrapper at the start of `bytes`, which need no alignment and may be damaged.
Result<OffloadBinary> read_offload_binary(Bytes bytes);

}  // namespace tenure
