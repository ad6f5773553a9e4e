#pragma once

#include <string_view>

#include "common/base/bytes.h"
#include "common/base/error.h"

namespace tenure {

/// The wrapper that clang puts around each device image from version 15 on. Every view points into
/// the bytes that were read.
struct OffloadBinary {
  Bytes image;
  /// Either may be empty.
  std::string_view triple;
  std::string_view architecture;
  /// The length of the wrapper with its contents. In a section, the next may follow after padding.
  size_t size = 0;
};

bool is_offload_binary(Bytes bytes);

/// Reads the wrapper at the start of `bytes`, which need no alignment and may be damaged.
Result<OffloadBinary> read_offload_binary(Bytes bytes);

}  // namespace tenure
