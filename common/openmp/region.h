#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "common/device/device.h"
#include "common/openmp/launch_geometry.h"

namespace tenure::openmp {

/// A kernel of one loaded image, with the way that its compiler expects it to be launched.
/// Thread-safe.
class Region {
 public:
  struct Convention {
    KernelLimits limits;
    /// From clang 18 a kernel takes a pointer to a launch environment, in front.
    bool takes_launch_environment = false;
    /// Scratch for a reduction across teams, which goes in that environment.
    uint64_t reduction_bytes = 0;
  };

  /// One word for each of the region's own parameters.
  using Arguments = std::span<const uint64_t>;

  Region(const backend::Kernel& kernel, Convention convention, int device_number)
      : kernel_(kernel), convention_(convention), device_number_(device_number) {}

  const std::string& symbol() const { return kernel_.properties().name; }

  Status launch(Stream& stream, const LaunchRequest& request, Arguments arguments) const;

 private:
  Status launch_with(Stream& stream, const LaunchShape& shape, DeviceAddress environment,
                     Arguments arguments) const;
  Status launch_reduction(Stream& stream, const LaunchShape& shape, Arguments arguments) const;
  void print_launch(const LaunchShape& shape) const;

  const backend::Kernel& kernel_;
  const Convention convention_;
  const int device_number_;
};

}  // namespace tenure::openmp
