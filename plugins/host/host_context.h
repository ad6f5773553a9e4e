#pragma once

#include "common/device/backend.h"

namespace tenure::host {

/// A device on which every operation runs at once, on the calling thread.
std::unique_ptr<backend::Context> open_context(int ordinal);

}  // namespace tenure::host
