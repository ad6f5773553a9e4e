// Only a program that can allocate on the device is given a heap there, of exactly the size
// that was asked for.
// REQUIRES: clang-18-or-later
// RUN: export TENURE_SIM_MEMORY=64M
// RUN: %cc %S/../constructs/Inputs/where.c -o %t.plain && %run %t.plain
// RUN: %compile && not --crash %launch %t 2>&1 | FileCheck %s
// RUN: LIBOMPTARGET_HEAP_SIZE=4096 %run %t
// RUN: LIBOMPTARGET_HEAP_SIZE=4080 not --crash %launch %t 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: TENURE_SIM_MEMORY=1G %run %t

// CHECK: tenure: {{.*}}heap for device malloc (see LIBOMPTARGET_HEAP_SIZE): allocating 512
// FULL: tenure: {{.*}}a kernel trapped

#include <stdlib.h>

#include "expect.h"

int main(void) {
  int value = 0;
#pragma omp target map(from : value)
  {
    volatile int* volatile cell = malloc(4096);
    *cell = 42;
    value = *cell;
    free((void*)cell);
  }
  EXPECT_EQ(value, 42);
}
