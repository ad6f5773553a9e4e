// The C interface's records, in the terms of the layers below.

#pragma once

#include <tenure/plugin_abi.h>

#include "common/openmp/program.h"
#include "common/rtl/caller.h"

namespace tenure::rtl {

using openmp::Program;
using openmp::Region;

inline Bytes bytes_in(const tgt_image& image) {
  return {static_cast<const std::byte*>(image.begin), static_cast<const std::byte*>(image.end)};
}

inline Program::Source source_of(const tgt_image& image, LlvmVersion compiler) {
  return {bytes_in(image),
          {image.entries_begin, image.entries_end},
          compiler,
          requires_unified_shared_memory()};
}

}  // namespace tenure::rtl
