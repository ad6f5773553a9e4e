#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "common/os/process_wide.h"

namespace tenure {

struct HostFault {
  /// Zero if the processor does not name it, as x86-64 does not for one that no process can map.
  uintptr_t address = 0;
  bool is_address_named = true;
  bool is_unmapped = false;
  uintptr_t instruction = 0;
  /// "read" or "write", or "access" where the processor's registers do not say.
  const char* action = "access";
  /// The general ones.
  std::span<const uintptr_t> registers;
  /// The program has a handler of its own, which could be using faults on protected pages.
  bool may_be_expected = false;
};

/// Says what a fault means, if it is one of the caller's. It runs in a signal handler, so it should
/// allocate only once it knows that.
using FaultExplainer = std::optional<std::string> (*)(const HostFault& fault);

/// From now on, a segmentation fault or bus error that `explain` knows is printed as an error, and
/// then ends the process at that instruction. Any other goes to the handler that was there before.
TENURE_PROCESS_WIDE void explain_faults_with(FaultExplainer explain);

}  // namespace tenure
