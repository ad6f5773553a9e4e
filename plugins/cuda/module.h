#pragma once

#include <atomic>

#include "common/device/backend.h"
#include "plugins/cuda/primary_context.h"

namespace tenure::cuda {

/// `shared_bytes_per_block` is the most that the device grants to a kernel which asks.
Result<std::unique_ptr<backend::Module>> load_module(const PrimaryContext& context,
                                                     const Image& image,
                                                     uint32_t shared_bytes_per_block);

class Kernel final : public backend::Kernel {
 public:
  struct DynamicSharedLimits {
    uint32_t by_default;
    uint32_t on_request;
  };

  Kernel(CUfunction function, backend::KernelProperties properties, DynamicSharedLimits limits)
      : backend::Kernel(std::move(properties)), function_(function), limits_(limits) {}

  /// The module's context must be current.
  Status launch(const Library& library, CUstream stream, const LaunchShape& shape,
                std::span<const Argument> arguments) const;

 private:
  CUfunction function_;
  DynamicSharedLimits limits_;
  mutable std::atomic<bool> has_requested_more_ = false;
};

}  // namespace tenure::cuda
