#pragma once

#include "tools/launch_environment.h"

namespace tenure::tool {

/// What came of a look at a program's images.
enum class DeviceChoice {
  kSoftwareGpu,
  /// It has an image for the host, and none for a software GPU that may be used.
  kHostOnly,
};

/// Chooses the software GPUs from the images, where the user has not, and gives them the
/// architectures that the images need.
Result<DeviceChoice> choose_devices(Options& options, EnvironmentChanges& changes,
                                    const std::filesystem::path& program);

}  // namespace tenure::tool
