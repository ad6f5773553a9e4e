#pragma once

#include <functional>

#include "sim/gfx9/launch.h"

namespace tenure::sim {
class MemoryView;
}

namespace tenure::sim::gfx9 {

/// Runs the waves of group `id` in turns on this thread, until they have ended or `is_stopped`.
std::optional<LaunchFault> run_group(const Launch& launch, Dim3 id, MemoryView& memory,
                                     const std::function<bool()>& is_stopped);

}  // namespace tenure::sim::gfx9
