#pragma once

#include "common/device/backend.h"
#include "plugins/host/checked_memory.h"

namespace tenure::host {

/// A device on which every operation runs at once, on the calling thread.
std::unique_ptr<backend::Context> open_context(
    int ordinal, const std::optional<CheckOptions>& check = std::nullopt);

}  // namespace tenure::host
