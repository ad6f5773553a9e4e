#pragma once

// Explains the faults that checked memory causes.

#include <pthread.h>

#include <string>

#include "common/device/backend.h"

namespace tenure::host {

/// From now on a fault in checked memory is explained, and then ends the process with SIGSEGV at
/// that access, where a debugger stops. Other faults go to the handler that was there before.
void explain_faults();

/// "the target region in main at line 12 on host device 0".
std::string describe_launch(const backend::Kernel& kernel, int ordinal);

/// While one exists, faults are put down to its kernel.
class RunningKernel {
 public:
  RunningKernel(const backend::Kernel& kernel, int ordinal);
  RunningKernel(const RunningKernel&) = delete;
  RunningKernel& operator=(const RunningKernel&) = delete;
  ~RunningKernel();

  /// Of every kernel that the calling thread may be a part of, or empty if there is none.
  static std::string describe_all();

 private:
  const backend::Kernel& kernel_;
  const int ordinal_;
  const pthread_t launcher_;
};

}  // namespace tenure::host
