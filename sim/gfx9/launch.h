#pragma once

// Running a grid. As on hardware, a kernel learns of its launch only through the registers that its
// descriptor asks for, and through the memory that they point to.

#include <atomic>
#include <optional>

#include "sim/core/observer.h"
#include "sim/gfx9/fault.h"

namespace tenure::sim {
class Driver;
}

namespace tenure::sim::gfx9 {

class Code;
struct Instruction;

inline constexpr uint32_t kMostGroupSize = 1024;
inline constexpr uint32_t kMostLdsBytes = 64 << 10;
inline constexpr uint32_t kMostScratchBytesPerLane = (128 << 10) - 16;
inline constexpr int64_t kShaderClockHertz = 1'000'000'000;
inline constexpr int64_t kRealTimeClockHertz = 100'000'000;

/// The 64 bytes that a kernel's `.kd` symbol names.
struct KernelDescriptor {
  uint32_t group_segment_bytes;
  uint32_t private_segment_bytes;
  uint32_t kernarg_bytes;
  uint32_t reserved0;
  int64_t entry_offset;  ///< From the descriptor.
  uint32_t reserved1[5];
  uint32_t resources3;
  uint32_t resources1;
  uint32_t resources2;
  uint16_t properties;
  uint16_t preloaded_arguments;  ///< From gfx942: a count of dwords in 7 bits, then the first.
  uint32_t reserved2;

  bool uses_dynamic_stack() const { return (properties >> 11 & 1) != 0; }
};
static_assert(sizeof(KernelDescriptor) == 64);

/// Its sizes are within the limits above, and no extent is zero.
struct Launch {
  int device = 0;
  const Code* code = nullptr;
  const Instruction* entry = nullptr;
  KernelDescriptor descriptor = {};

  Dim3 grid;  ///< In work-items. The last group of a dimension may be partial.
  Dim3 group;
  uint32_t lds_bytes = 0;
  uint32_t scratch_bytes_per_lane = 0;

  Address packet = 0;
  Address queue = 0;
  Address arguments = 0;
  uint64_t dispatch_id = 0;

  /// Another thread may set this to end the launch early.
  const std::atomic<bool>* cancelled = nullptr;

  Dim3 groups() const {
    return {(grid.x - 1) / group.x + 1, (grid.y - 1) / group.y + 1, (grid.z - 1) / group.z + 1};
  }

  // For the observer: see KernelLaunch.
  std::string_view symbol;
  const void* identity = nullptr;
  std::function<std::vector<SourceFrame>(CodeAddress)> locate;
  std::function<std::optional<KernelLaunch::Variable>(std::string_view)> find_variable;
  /// That the kernel was compiled for.
  uint32_t most_group_size = kMostGroupSize;
  Footprint footprint;
};

/// The fault that ended a launch.
struct LaunchFault : Fault {
  Dim3 group;
  Dim3 thread;
  Address instruction = 0;
};

/// Returns when every group has ended, one has faulted, or the launch was cancelled. With checks
/// on, mistakes go to the observer instead, and `past`, which is what the launch follows, comes to
/// include it.
std::optional<LaunchFault> run(Driver& driver, const Launch& launch, Past& past);

}  // namespace tenure::sim::gfx9
