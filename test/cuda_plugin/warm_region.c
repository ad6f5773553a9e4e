// All that 100 more regions with four small arrays ask of the driver: no allocation, no event, one
// wait each, and no copy but the program's own. Without the arrays: a launch and a wait.
// libomptarget 14 relies on a wait after each download.
// REQUIRES: clang-15-or-later
// RUN: %compile && rm -f %t.*.json
// RUN: %launch --sim-report %t.warm.json %t 2 2
// RUN: %launch --sim-report %t.arrays.json %t 102 2
// RUN: %launch --sim-report %t.empty.json %t 2 102
// RUN: %{python} %S/../constructs/Inputs/calls.py %t.arrays.json %t.warm.json \
// RUN:   | FileCheck %s --check-prefix=ARRAYS --match-full-lines --implicit-check-not=cu
// RUN: %{python} %S/../constructs/Inputs/calls.py %t.empty.json %t.warm.json \
// RUN:   | FileCheck %s --check-prefix=EMPTY --match-full-lines --implicit-check-not=cu

// ARRAYS: cuCtxPopCurrent_v2 200
// ARRAYS: cuCtxPushCurrent_v2 200
// ARRAYS: cuLaunchKernel 100
// ARRAYS: cuMemcpyDtoHAsync_v2 400
// ARRAYS: cuMemcpyHtoDAsync_v2 400
// ARRAYS: cuStreamSynchronize 100

// EMPTY: cuCtxPopCurrent_v2 100
// EMPTY: cuCtxPushCurrent_v2 100
// EMPTY: cuLaunchKernel 100
// EMPTY: cuStreamSynchronize 100

#include <stdlib.h>

#include "expect.h"

int main(int argc, char** argv) {
  EXPECT_EQ(argc, 3);
  const long with_arrays = strtol(argv[1], NULL, 10), without = strtol(argv[2], NULL, 10);
  long a[16] = {0}, b[16] = {0}, c[16] = {0}, d[16] = {0};
  for (long i = 0; i < with_arrays; ++i) {
#pragma omp target map(tofrom : a, b, c, d)
    a[0] += 1, b[5] += 1, c[10] += 1, d[15] += 1;
  }
  EXPECT_EQ(a[0] + b[5] + c[10] + d[15], 4 * with_arrays);

  for (long i = 0; i < without; ++i) {
#pragma omp target
    {
    }
  }
}
