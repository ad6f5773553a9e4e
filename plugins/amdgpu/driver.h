#pragma once

#include <memory>

#include "common/device/backend.h"

namespace tenure::amdgpu {

/// Starts the HSA runtime and finds its GPUs. At most one driver may be open at a time.
Result<std::unique_ptr<backend::Driver>> open_driver();

}  // namespace tenure::amdgpu
