#pragma once

// Launches as CUDA's callers describe them: wide extents, and a pointer to each argument.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/device/backend.h"

namespace tenure::frontend {

using Extents = std::array<int64_t, 3>;

/// Refuses what would not survive narrowing. The stream checks the rest.
Result<LaunchShape> shape_of(Extents blocks, Extents threads, int64_t dynamic_shared_bytes);

/// Arguments that came with no sizes.
class KernelArguments {
 public:
  explicit KernelArguments(std::span<void* const> values);

  /// Puts `replace(address)`, a Result<DeviceAddress>, in the place of each argument that the
  /// kernel declares with a pointer's size.
  template <class Replace>
  Status replace_addresses(const backend::Kernel& kernel, Replace&& replace) {
    const auto& sizes = kernel.properties().parameter_sizes;
    if (!sizes || sizes->size() != list_.size())
      return {};
    replacements_.resize(list_.size());
    for (size_t i = 0; i < list_.size(); ++i) {
      if ((*sizes)[i] != sizeof(DeviceAddress))
        continue;
      replacements_[i] = TENURE_TRY(replace(address_in(list_[i])));
      list_[i] = Argument::of(replacements_[i]);
    }
    return {};
  }

  std::span<const Argument> list() const { return list_; }

 private:
  static DeviceAddress address_in(Argument argument);

  std::vector<Argument> list_;
  std::vector<DeviceAddress> replacements_;
};

}  // namespace tenure::frontend
