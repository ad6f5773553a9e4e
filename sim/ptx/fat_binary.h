#pragma once

#include "sim/ptx/image.h"

namespace tenure::sim::ptx {

/// The newest of a fat binary's images that a device of `architecture` can run: PTX, or else a
/// cubin that holds a copy of its PTX.
///
/// If nvlink has made it, its PTX is that of `parts`, which are the fat binaries that went in.
Result<Image> read_fat_binary(Bytes bytes, int architecture, std::span<const Bytes> parts = {});

}  // namespace tenure::sim::ptx
