#pragma once

#include "common/device/backend.h"

namespace tenure::host {

inline constexpr int kMostDevices = 64;

/// Devices that are this process's own processors, each with separate memory and globals.
Result<std::unique_ptr<backend::Driver>> open_driver();

}  // namespace tenure::host
