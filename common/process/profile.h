#pragma once

// The process's one profile: a timeline in Chrome's trace format, and a table at exit. Thread-safe.
// Events go to the file in batches, and it is whole JSON after each.

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/process/process_wide.h"

namespace tenure::profile {

/// It is the same for all processes of a machine, so their timelines line up.
using Clock = std::chrono::steady_clock;

enum class Kind { kKernel, kToDevice, kFromDevice, kBetweenDevices, kFill, kAllocation, kLoad };

struct Shape {
  std::array<uint32_t, 3> blocks;
  std::array<uint32_t, 3> threads;
  uint32_t dynamic_shared_bytes;
};

struct Activity {
  Kind kind;
  uint64_t bytes = 0;
  /// These two are a kernel's. One that makes its own teams has no shape.
  std::string symbol;
  std::optional<Shape> shape;
};

/// Call these only if the settings ask for a profile. Each plugin joins when it opens and leaves
/// when it has closed; the last to leave completes the file and prints the table.
TENURE_PROCESS_WIDE void join();
TENURE_PROCESS_WIDE void leave();

/// `lane` is the name of a row of the timeline, whose activities do not overlap.
TENURE_PROCESS_WIDE void record(const std::string& lane, const Activity& activity,
                                Clock::time_point start, Clock::time_point end);

}  // namespace tenure::profile
