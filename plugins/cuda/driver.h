#pragma once

#include "common/device/backend.h"

namespace tenure::cuda {

Result<std::unique_ptr<backend::Driver>> open_driver();

}  // namespace tenure::cuda
