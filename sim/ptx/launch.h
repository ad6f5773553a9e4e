#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "sim/core/driver.h"
#include "sim/ptx/program.h"

namespace tenure::sim::ptx {

/// The devices' clock: %globaltimer, and the time of events.
uint64_t nanoseconds_now();

/// The budget of malloc in kernels. A context has one.
struct Heap {
  std::atomic<uint64_t> limit = 0;
  std::atomic<uint64_t> used = 0;
};

struct Launch {
  const Program& program;
  const Kernel& kernel;
  int device = 0;
  Dim3 grid;
  Dim3 block;
  uint32_t dynamic_shared_bytes = 0;
  /// What a thread may use beyond the frames that can be counted, so for recursion.
  uint64_t extra_stack_bytes = 0;
  std::vector<std::byte> arguments;
  Heap& heap;
  /// Blocks really go to however many cores the host has.
  Footprint footprint;
};

enum class FaultKind {
  kIllegalAddress,
  kMisalignedAddress,
  kIllegalInstruction,
  kInvalidCall,
  kStuck,
  kAssertion,
  kTrap,
};

/// Runs the kernel to its end, or to its first fault, which it explains on standard error. With
/// checks on, mistakes go to the observer instead, and `past`, which is what the launch follows,
/// comes to include it.
std::optional<FaultKind> run(Driver& driver, const Launch& launch, Past& past);

}  // namespace tenure::sim::ptx
