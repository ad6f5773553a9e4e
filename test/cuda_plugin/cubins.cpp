// What ptxas records in a cubin holds: its registers, its toolkit and its suffix.
// REQUIRES: clang-16
// RUN: %compile -I%{source}
// RUN: %{python} %S/Inputs/registers.py sm_80 8.0 > %t.ptx
// RUN: %{cache}/cuda-12/bin/ptxas -lineinfo -arch sm_80 %t.ptx -o %t.12.cubin
// RUN: TENURE_SIM_CUDA_VERSION=12.0 %launch %t %t.12.cubin | FileCheck %s
// RUN: TENURE_SIM_CUDA_VERSION=11.8 not %launch %t %t.12.cubin 2>&1 | FileCheck %s -check-prefix OLD
// CHECK: {{10[0-9]|11[0-9]|12[0-8]}} registers, 512 threads
// OLD: a cubin of CUDA 12.{{[0-9]}} is newer than the driver, CUDA 11.8

// RUN: %{python} %S/Inputs/registers.py sm_90a 8.0 > %t.a.ptx
// RUN: %{cache}/cuda/bin/ptxas -arch sm_90a %t.a.ptx -o %t.a.cubin
// RUN: not tenure load --sim nvidia %t.a.cubin 2>&1 | FileCheck %s --check-prefix=SUFFIX
// SUFFIX: the image is for sm_90a but the device is sm_80

#include "Inputs/driver.h"

int main(int /*argc*/, char** argv) {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  CUdeviceptr cells = 0;
  int registers = 0;
  int threads = 0;
  DRIVER(cuInit, 0);
  DRIVER(cuCtxCreate_v2, &context, 0, 0);
  DRIVER(cuModuleLoad, &module, argv[1]);
  DRIVER(cuModuleGetFunction, &kernel, module, "k");
  DRIVER(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel);
  DRIVER(cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel);
  printf("%d registers, %d threads\n", registers, threads);

  DRIVER(cuMemAlloc_v2, &cells, 400);
  void* arguments[] = {&cells};
  const auto launch = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  EXPECT_EQ(launch(kernel, 1, 1, 1, threads + 1, 1, 1, 0, nullptr, arguments, nullptr),
            CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  DRIVER(cuLaunchKernel, kernel, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr);
  DRIVER(cuCtxSynchronize);
}
