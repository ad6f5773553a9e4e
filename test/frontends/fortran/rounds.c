// Each round allocates a descriptor, launches a kernel that reads it, and frees it at once.
// A sanitizer keeps freed memory.
// REQUIRES: nvidia && !sanitized
// RUN: %gpu-cc -DDEVICE %s -o %t.ptx
// RUN: cc -c -I%{source}/test/constructs/Inputs %s -o %t.o
// RUN: flang-22 %t.o -L%{build}/lib/tenure -ltenure_cuda_fortran -Wl,-rpath,%{build}/lib/tenure -o %t
// RUN: env TENURE_LEAKS=1 %run %t %t.ptx 2>&1 | FileCheck %s
// At most 1,024 frees wait for their kernels, so the driver is asked for about that many blocks.
// CHECK: 100000 launches, 0 live
// CHECK: allocation {{10[0-9][0-9] }}

#ifdef DEVICE
#include "../Inputs/gpu.h"

KERNEL void add(volatile long* gate_and_sum, const long* descriptor) {
  while (!gate_and_sum[0])
    pause_briefly();
  gate_and_sum[1] += descriptor[1];
}
#else
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>

#include "expect.h"

void* _FortranACUFRegisterModule(const char*);
void _FortranACUFRegisterFunction(void*, const void*, const char*);
void* _FortranACUFAllocDescriptor(size_t, const char*, int);
void _FortranACUFFreeDescriptor(void*, const char*, int);
void _FortranACUFLaunchKernel(const void*, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t,
                              intptr_t, int64_t*, int32_t, void**, void**);
int cudadevicesynchronize_(void);

static long peak_kib(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int argc, char** argv) {
  static char ptx[1 << 16];
  FILE* file = fopen(argv[argc - 1], "r");
  EXPECT(fread(ptx, 1, sizeof ptx - 1, file) > 0);
  fclose(file);
  static const char stub;
  _FortranACUFRegisterFunction(_FortranACUFRegisterModule(ptx), &stub, "add");

  volatile long* gate_and_sum = _FortranACUFAllocDescriptor(16, __FILE__, __LINE__);
  gate_and_sum[0] = gate_and_sum[1] = 0;
  const long rounds = 100000;
  long early_peak = 0;
  for (long round = 1; round <= rounds; ++round) {
    long* descriptor = _FortranACUFAllocDescriptor(48, __FILE__, __LINE__);
    descriptor[1] = round;
    _FortranACUFLaunchKernel(&stub, 1, 1, 1, 1, 1, 1, NULL, 0,
                             (void*[]){&gate_and_sum, &descriptor}, NULL);
    _FortranACUFFreeDescriptor(descriptor, __FILE__, __LINE__);
    // No kernel can finish before this, so none of those frees has waited.
    if (round == 100)
      gate_and_sum[0] = 1;
    if (round == rounds / 10)
      early_peak = peak_kib();
  }
  EXPECT(cudadevicesynchronize_() == 0);
  // A descriptor that was reused too soon would have changed the sum.
  EXPECT(gate_and_sum[1] == rounds * (rounds + 1) / 2);
  printf("peak memory grew by %ld KiB\n", peak_kib() - early_peak);
  EXPECT(peak_kib() - early_peak < 2048);
  _FortranACUFFreeDescriptor((void*)gate_and_sum, __FILE__, __LINE__);
}
#endif
