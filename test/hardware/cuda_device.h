#pragma once

// The first CUDA device, for programs that call the driver themselves.

#include <cstdio>
#include <cstdlib>

#include "dynamic_cuda/api/functions.h"

#define CU(call) require_success(call, #call)

inline void require_success(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) {
    std::fprintf(stderr, "%s gave %u\n", call, result);
    std::_Exit(1);
  }
}

/// Its context becomes current.
inline CUcontext open_cuda_device() {
  CUcontext context = nullptr;
  CU(cuInit(0));
  CU(cuDevicePrimaryCtxRetain(&context, 0));
  CU(cuCtxSetCurrent(context));
  return context;
}
