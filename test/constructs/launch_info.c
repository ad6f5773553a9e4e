// Bit 16 of LIBOMPTARGET_INFO prints launches as LLVM does, and TENURE_DEBUG picks topics.
// UNSUPPORTED: stock
// RUN: %compile && env LIBOMPTARGET_INFO=16 %run %t 2>&1 | FileCheck %s --check-prefix=INFO
// RUN: env TENURE_DEBUG="Launch, copy" %run %t 2>&1 | FileCheck %s --implicit-check-not=memory:
// RUN: env LIBOMPTARGET_DEBUG=1 %run %t 2>&1 | FileCheck %s --check-prefixes=CHECK,ALL
// INFO: device 0 info: Launching kernel __omp_offloading_{{.*}}main_l{{[0-9]+}} with {{[0-9]+}} blocks and {{[0-9]+}} threads in {{Generic|SPMD|Generic-SPMD}} mode
// ALL: tenure: memory: allocated 4 bytes
// CHECK: tenure: copy: 4 bytes to
// CHECK: tenure: launch: __omp_offloading_
// CHECK: tenure: copy: 4 bytes from

int main(void) {
  int value = 1;
#pragma omp target map(tofrom : value)
  --value;
  return value;
}
