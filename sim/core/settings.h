#pragma once

#include <cstdint>
#include <optional>

#include "common/os/output_file.h"

namespace tenure::sim {

/// When the driver shuts itself down, as vendors' libraries do.
enum class Shutdown { kNever, kAtExit, kFinaliser };

/// What both software GPUs can be told. docs/software-gpus.md describes each variable.
struct Settings {
  static Settings from_environment();

  int devices = 1;
  uint64_t memory_bytes = uint64_t{4} << 30;  ///< Of each device.
  bool unified_memory = false;                ///< Kernels may touch any host memory.
  int threads = 1;                            ///< That run one kernel's blocks.
  uint64_t failing_call = 0;                  ///< Counted from one; zero is none.
  std::optional<uint64_t> delay_seed;
  Shutdown shutdown = Shutdown::kNever;
  int mistake_status = 1;  ///< Replaces an exit status of zero after a diagnosed mistake.
  std::optional<OutputFile> report;
};

}  // namespace tenure::sim
