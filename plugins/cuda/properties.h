#pragma once

#include "common/base/error.h"
#include "common/device/types.h"
#include "dynamic_cuda/library.h"

namespace tenure::cuda {

/// This starts no context.
Result<DeviceProperties> query_properties(const Library& library, CUdevice device);

}  // namespace tenure::cuda
