#pragma once

#include <string_view>

#include "common/base/error.h"
#include "common/image/image.h"

namespace tenure::cuda {

/// Whether code built for one architecture ("sm_80", "sm_90a") runs on a device of another.
Status check_runs_on(std::string_view image_architecture, Image::Format format,
                     std::string_view device_architecture);

}  // namespace tenure::cuda
