#pragma once

// NVIDIA's container of several images of one program, as nvcc, clang and MLIR write it.

#include "sim/ptx/image.h"

namespace tenure::sim::ptx {

bool is_fat_binary(const void* start);

/// The extent of one that the driver's interface passes without a size, from its own header.
Bytes measure_fat_binary(const void* start);

/// The newest of its images that a device of `architecture` can run: PTX, or else a cubin that
/// holds a copy of its PTX.
Result<Image> read_fat_binary(Bytes bytes, int architecture);

}  // namespace tenure::sim::ptx
