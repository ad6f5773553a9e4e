#pragma once

#include <memory>

#include "common/device/backend.h"
#include "plugins/amdgpu/runtime.h"

namespace tenure::amdgpu {

/// Loads a code object as an executable of its own.
Result<std::unique_ptr<backend::Module>> load_module(const Runtime& runtime, const Agent& agent,
                                                     const Image& image);

}  // namespace tenure::amdgpu
