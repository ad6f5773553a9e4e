#pragma once

#include <string>
#include <string_view>

#include "common/device/types.h"

namespace tenure {

/// A table of the device's properties for people, each line starting with `indent`.
std::string describe(const DeviceProperties& device, std::string_view indent);

}  // namespace tenure
