#pragma once

#include <cuda_runtime.h>

#include "expect.h"

#define OK(call) EXPECT_EQ(call, cudaSuccess)

template <class T>
T fetch(const T* on_device) {
  T value;
  OK(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDefault));
  return value;
}
