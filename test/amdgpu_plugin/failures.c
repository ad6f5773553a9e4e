// What goes wrong after work was queued ends the wait with a message.
// REQUIRES: clang-16
// RUN: %compile
// RUN: not --crash %launch %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: not --crash %launch %t trap 2>&1 | FileCheck %s --check-prefix=TRAP
// RUN: SPY_FAIL_COPY=404 TENURE_HSA_LIBRARY=%{build}/test/amdgpu_plugin/libhsa-runtime64.so \
// RUN:   not --crash tenure run %t copy 2>&1 | FileCheck %s --check-prefix=COPY

// FAULT: tenure: {{.*}}amdgpu device 0: GPU memory fault at address 0x7000: no memory is mapped
// TRAP: tenure: {{.*}}amdgpu device 0: a kernel trapped
// COPY: tenure: {{.*}}amdgpu device 0: hsa_amd_memory_async_copy failed after it was queued

int main(int argc, char** argv) {
  const char what = argv[argc - 1][0];
  int values[101] = {0};
#pragma omp target map(tofrom : values)
  {
    if (what == 't')
      __builtin_trap();
    values[0] = what == 'f' ? *(volatile int*)0x7000 : 1;
  }
}
