#pragma once

// What the runtime needs from LLVM's libomp. It is found when it is needed, not linked: the runtime
// is preloaded into processes that have none, and each program brings its own version.

#include <cstdint>
#include <functional>
#include <span>

#include "runtime/compiler_abi.h"

namespace tenure::runtime::libomp {

/// kmp_depend_info_t, which an omp_depend_t points to.
struct Dependence {
  intptr_t address;
  size_t length;
  uint8_t flags;
};

/// Looks for libomp unless it is known. Call it with no lock held.
void connect();

/// default-device-var.
int default_device();

void wait_for(const Ident* ident, int32_t thread, std::span<Dependence> dependences);

/// Runs `work` as a deferred target task, or at once in a process without libomp.
void defer(std::function<void()> work, std::span<Dependence* const> dependences);

}  // namespace tenure::runtime::libomp
