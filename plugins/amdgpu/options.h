#pragma once

#include <chrono>
#include <cstdint>

namespace tenure::amdgpu {

/// The variables that only this plugin reads; docs/devices.md describes them.
struct Options {
  uint32_t most_queues = 4;
  uint32_t queue_size = 512;
  bool prefers_idle_queues = true;
  uint32_t teams_per_compute_unit = 4;
  uint64_t most_async_copy_bytes = UINT64_MAX;
  uint32_t initial_signals = 0;
  std::chrono::microseconds spin_time{2000};
  bool spreads_copies = false;
  /// Treats every GPU as an APU, whose maps use host memory in place.
  bool maps_like_apu = false;
  /// For each work-item of a kernel whose stack the compiler could not bound.
  uint32_t stack_bytes = 16 * 1024;

  static Options from_environment();
};

}  // namespace tenure::amdgpu
