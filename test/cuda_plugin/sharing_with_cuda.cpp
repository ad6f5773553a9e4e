// OpenMP and direct use of CUDA share the primary context, whichever starts it. A thread's current
// context stays as it was, and each side releases only its own reference.
// REQUIRES: clang-16
// RUN: %compile -I%{source}
// RUN: %run %t cuda-first
// RUN: %run %t
// RUN: tenure run --sim nvidia --runtime tenure %t

#include <omp.h>

#include "Inputs/driver.h"

namespace {

CUcontext current_context() {
  CUcontext context = nullptr;
  DRIVER(cuCtxGetCurrent, &context);
  return context;
}

/// Loads, allocates, copies both ways in small and large pieces, launches and frees.
void use_openmp(int device) {
  static int large[1 << 14];
  int small = 1;
  large[7] = 2;
#pragma omp target map(tofrom : small, large) device(device)
  large[7] += small++;
  EXPECT_EQ(small, 2);
  EXPECT_EQ(large[7], 3);
}

}  // namespace

int main(int argc, char** /*argv*/) {
  if (argc == 1) {
    use_openmp(0);
    EXPECT(current_context() == nullptr);
  }

  CUcontext context = nullptr;
  CUdeviceptr address = 0;
  int value = 20;
  DRIVER(cuInit, 0);
  DRIVER(cuDevicePrimaryCtxRetain, &context, 0);
  DRIVER(cuCtxSetCurrent, context);
  DRIVER(cuMemAlloc_v2, &address, sizeof value);
  DRIVER(cuMemcpyHtoD_v2, address, &value, sizeof value);

  int* on_device = reinterpret_cast<int*>(address);
#pragma omp target is_device_ptr(on_device) device(0)
  *on_device += 1;
  EXPECT(current_context() == context);
  use_openmp(1);
  EXPECT(current_context() == context);

  // A program may even map it, as if it were the host's.
#pragma omp target map(tofrom : on_device[0 : 1]) device(0)
  *on_device += 1;

  DRIVER(cuMemcpyDtoH_v2, &value, address, sizeof value);
  EXPECT_EQ(value, 22);
  DRIVER(cuMemFree_v2, address);
  DRIVER(cuCtxSetCurrent, nullptr);
  DRIVER(cuDevicePrimaryCtxRelease_v2, 0);
  use_openmp(0);
  EXPECT(current_context() == nullptr);
}
