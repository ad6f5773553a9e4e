#pragma once

#include "common/device/backend.h"
#include "plugins/cuda/context.h"

namespace tenure::cuda {

Result<std::unique_ptr<backend::Stream>> make_stream(Context& context);
Result<std::unique_ptr<backend::Event>> make_event(const PrimaryContext& context);

}  // namespace tenure::cuda
