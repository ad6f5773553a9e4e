#pragma once

// SIGINT or SIGTERM would end the process at once, and the findings of a running kernel with it. So
// while kernels run the signal is held back: they stop and report, and then it is raised again. A
// program that handles or ignores these signals itself is left to do so.

#include "common/os/process_wide.h"

namespace tenure::interruption {

TENURE_PROCESS_WIDE bool is_pending();

/// Holds the signals back for as long as it lives.
class TENURE_PROCESS_WIDE Deferral {
 public:
  Deferral();
  Deferral(const Deferral&) = delete;
  Deferral& operator=(const Deferral&) = delete;
  ~Deferral();
};

}  // namespace tenure::interruption
