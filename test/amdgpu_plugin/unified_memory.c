// The requirement is checked against the agent, and refused with a reason before any launch.
// REQUIRES: clang-16 || clang-18
// RUN: %compile
// RUN: HSA_XNACK=1 %run %t
// RUN: not --crash %launch %t 2>&1 | FileCheck %s --implicit-check-not=fault

// CHECK: tenure: {{.*}}requires unified_shared_memory{{.*}}XNACK is off on gfx90a{{.*}}HSA_XNACK=1

#include <stdlib.h>

#include "expect.h"

#pragma omp requires unified_shared_memory

int main(void) {
  int* value = calloc(1, sizeof *value);
#pragma omp target
  *value = 42;
  EXPECT_EQ(*value, 42);
  free(value);
}
