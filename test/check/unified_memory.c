// A program that requires unified memory gets a GPU that has it, and its races are still found.
// RUN: %compile -gline-tables-only && not tenure check -- %t 2>&1 | FileCheck %s
// CHECK-NOT: {{error|warning}}:

#include <stdlib.h>

#pragma omp requires unified_shared_memory

enum { N = 100 };

int main(void) {
  int* const values = calloc(N, sizeof(int));
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i)
    values[i] += i;
#pragma omp target teams distribute parallel for
  for (int i = 1; i < N; ++i)
    values[i] += values[i - 1];
  // CHECK: error: race:
  // CHECK: unified_memory.c:[[@LINE-2]]
  // CHECK: checked 2 kernels: 1 error (1 race), no warnings
  free(values);
}
