#pragma once

#include <optional>

namespace tenure::sim::gfx9 {

/// The lane that `lane` reads under a DPP control, if any.
std::optional<int> swizzled_lane(unsigned control, int lane);

}  // namespace tenure::sim::gfx9
