#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "common/device/device.h"
#include "common/openmp/launch_geometry.h"

namespace tenure::openmp {

/// Bit 16 of LIBOMPTARGET_INFO asks for a line per launch. The mask can change while running.
void set_info_mask(uint32_t mask);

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

  /// Argument i is values[i] + offsets[i].
  struct Arguments {
    void* const* values;
    const ptrdiff_t* offsets;
    size_t count;
  };

  Region(const backend::Kernel& kernel, Convention convention)
      : kernel_(kernel), convention_(convention) {}

  Status launch(Stream& stream, const LaunchRequest& request, Arguments arguments) const;

 private:
  Status launch_with(Stream& stream, const LaunchShape& shape, DeviceAddress environment,
                     Arguments arguments) const;
  Status launch_reduction(Stream& stream, const LaunchShape& shape, Arguments arguments) const;
  void print_launch(const Device& device, const LaunchShape& shape) const;

  const backend::Kernel& kernel_;
  const Convention convention_;
};

}  // namespace tenure::openmp
