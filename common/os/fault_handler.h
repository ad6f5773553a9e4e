#pragma once

#include <ucontext.h>

#include <csignal>
#include <optional>
#include <string>

#include "common/os/process_wide.h"

namespace tenure {

/// Says what a fault means, if it is one of the caller's. It runs in a signal handler, so it should
/// allocate only once it knows that. `may_be_expected` is set if the program has a handler of its
/// own, which could be using faults on protected pages for some purpose.
using FaultExplainer = std::optional<std::string> (*)(const siginfo_t& fault,
                                                      const mcontext_t& registers,
                                                      bool may_be_expected);

/// From now on, a segmentation fault or bus error that `explain` knows is printed as an error, and
/// then ends the process at that instruction. Any other goes to the handler that was there before.
TENURE_PROCESS_WIDE void explain_faults_with(FaultExplainer explain);

}  // namespace tenure
