// GCC's own libgomp, which is known to work on hardware, on the software NVIDIA GPU.
// RUN: %gcc -fopenmp %s -o %t && %run-gcc %t
// RUN: not %run-gcc %t unmapped 2>&1 | FileCheck %s --check-prefix=UNMAPPED
// RUN: not %run-gcc %t freed 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: not %run-gcc %t twice 2>&1 | FileCheck %s --check-prefix=TWICE

// UNMAPPED: error: host memory: write of 4 bytes
// UNMAPPED: openmp.c:[[#@LINE+35]]
// FREED: error: use after free: write of 4 bytes
// TWICE: error: {{.*}}free

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "expect.h"

enum { kCount = 1000 };

int main(int argc, char** argv) {
  const char* mistake = argv[argc - 1];
  int squares[kCount];
  long sum = 0;
  int on_host = 1;
#pragma omp target teams distribute parallel for simd num_teams(3) map(from : squares) \
    map(tofrom : on_host) reduction(+ : sum)
  for (int i = 0; i < kCount; ++i) {
    squares[i] = i * i;
    sum += i;
    if (i == 0)
      on_host = omp_is_initial_device();
  }
  EXPECT_EQ(on_host, 0);
  EXPECT_EQ(squares[999], 998001);
  EXPECT_EQ(sum, 499500);

  int* cell = omp_target_alloc(sizeof *cell, 0);
  if (strcmp(mistake, "freed") == 0 || strcmp(mistake, "twice") == 0)
    omp_target_free(cell, 0);
  int* const target = strcmp(mistake, "unmapped") == 0 ? squares : cell;
  if (strcmp(mistake, "twice") != 0) {
#pragma omp target is_device_ptr(target)
    *target = 1;
  }
  omp_target_free(cell, 0);
}
