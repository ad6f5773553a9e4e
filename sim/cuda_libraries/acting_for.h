#pragma once

#include "sim/cuda_libraries/extensions.h"

namespace tenure::sim::cuda {

/// While it lives, the driver gives this thread's calls the name of the program's own.
class ActingFor {
 public:
  explicit ActingFor(const char* call) : outer_(tenure_cuda_act_for(call)) {}
  ActingFor(const ActingFor&) = delete;
  ActingFor& operator=(const ActingFor&) = delete;
  ~ActingFor() { tenure_cuda_act_for(outer_); }

 private:
  const char* const outer_;
};

}  // namespace tenure::sim::cuda
