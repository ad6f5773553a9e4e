// Settings reach the context, and one that the driver refuses gets a message.
// REQUIRES: clang-16
// RUN: %compile -I%{source}
// RUN: LIBOMPTARGET_STACK_SIZE=8k LIBOMPTARGET_HEAP_SIZE="32 MiB" %run %t | FileCheck %s
// RUN: TENURE_CUDA_WAIT=" Spin" %run %t | FileCheck %s --check-prefix=SPIN
// RUN: LIBOMPTARGET_STACK_SIZE=1G %run %t 2>&1 | FileCheck %s --check-prefix=REFUSED
// CHECK: stack 8192, heap 33554432, blocks while waiting: 1
// SPIN: blocks while waiting: 0
// REFUSED: ignoring LIBOMPTARGET_STACK_SIZE=1073741824 on cuda device 0: cuCtxSetLimit failed

#include "Inputs/driver.h"

int main() {
#pragma omp target
  {
  }

  CUcontext context = nullptr;
  size_t stack = 0;
  size_t heap = 0;
  unsigned flags = 0;
  int is_active = 0;
  DRIVER(cuDevicePrimaryCtxRetain, &context, 0);
  DRIVER(cuCtxPushCurrent_v2, context);
  DRIVER(cuCtxGetLimit, &stack, CU_LIMIT_STACK_SIZE);
  DRIVER(cuCtxGetLimit, &heap, CU_LIMIT_MALLOC_HEAP_SIZE);
  DRIVER(cuDevicePrimaryCtxGetState, 0, &flags, &is_active);
  DRIVER(cuCtxPopCurrent_v2, &context);
  DRIVER(cuDevicePrimaryCtxRelease_v2, 0);
  printf("stack %zu, heap %zu, blocks while waiting: %d\n", stack, heap,
         (flags & CU_CTX_SCHED_MASK) == CU_CTX_SCHED_BLOCKING_SYNC);
}
