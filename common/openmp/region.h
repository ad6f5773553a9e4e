#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "common/device/device.h"
#include "common/openmp/launch_geometry.h"

namespace tenure::openmp {

/// What clang passes for a launch in CUDA or HIP syntax, under -foffload-via-llvm. Nothing in it
/// says which form it has, or where an argument ends: only the kernel's own parameters tell.
union LanguageArguments {
  /// clang 20 to 22: one block, as the kernel will see it.
  struct {
    uint64_t bytes;
    const std::byte* block;
  } packed;
  /// From clang 23.
  struct {
    uint32_t count;
    const std::byte* const* values;
  } listed;
};

/// A kernel of one loaded image, with the way that its compiler expects it to be launched.
/// Thread-safe.
class Region {
 public:
  struct Convention {
    KernelLimits limits;
    /// From clang 18 a kernel takes a pointer to a launch environment: in front, and from 23 last.
    bool takes_launch_environment = false;
    /// Scratch for a reduction across teams, which goes in that environment. From 23 there is an
    /// item for each team, and the count here means nothing.
    uint32_t reduction_item_bytes = 0;
    uint32_t reduction_item_count = 0;
  };

  /// One word for each parameter that the compiler lists.
  using Arguments = std::span<const uint64_t>;

  Region(const backend::Kernel& kernel, Convention convention, int device_number)
      : kernel_(kernel), convention_(convention), device_number_(device_number) {}

  const std::string& symbol() const { return kernel_.properties().name; }

  Status launch(Stream& stream, const LaunchRequest& request, Arguments arguments) const;

 private:
  Status launch_with(Stream& stream, const LaunchShape& shape, DeviceAddress environment,
                     bool is_environment_last, Arguments arguments) const;
  Status launch_with_scratch(Stream& stream, const LaunchShape& shape, bool is_environment_last,
                             Arguments arguments) const;
  void print_launch(const LaunchShape& shape) const;

  const backend::Kernel& kernel_;
  const Convention convention_;
  const int device_number_;
};

}  // namespace tenure::openmp
