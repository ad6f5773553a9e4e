// The checks behind %%run can fail: on a descriptor that is left, and on a program that fell back.
// REQUIRES: clang-16
// RUN: %compile && not %run %t 2>&1 | FileCheck %s
// RUN: env OMP_TARGET_OFFLOAD=disabled not %run %t 2>&1 | FileCheck %s --check-prefix=FALLBACK
// CHECK: /proc contradicts the ledger: {'descriptors': 1,
// FALLBACK: our host plugin launched nothing

#include <unistd.h>

int main(void) {
#pragma omp target
  {
  }
  return dup(1) < 0;
}
