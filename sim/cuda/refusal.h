#pragma once

#include "dynamic_cuda/api/types.h"

namespace tenure::sim::cuda {

/// Ends a call early, with this status. Call::run() catches it.
struct Refusal {
  CUresult status;
};

inline void require(bool condition, CUresult status = CUDA_ERROR_INVALID_VALUE) {
  if (!condition)
    throw Refusal{status};
}

}  // namespace tenure::sim::cuda
