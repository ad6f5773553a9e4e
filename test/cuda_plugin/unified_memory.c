// A device that cannot reach pageable memory still runs a program that shares only managed memory.
// REQUIRES: clang-16
// RUN: %compile
// RUN: %run %t managed 2>&1 | FileCheck %s
// RUN: TENURE_SIM_UNIFIED_MEMORY=1 %run %t pageable 2>&1 | count 0
// RUN: not --crash %launch %t pageable 2>&1 | FileCheck %s --check-prefixes=CHECK,PAGEABLE

// CHECK: tenure: warning: {{.*}}unified_shared_memory, but on cuda device 0 {{.*}} only managed
// PAGEABLE: tenure: error: host memory

#include <stdlib.h>

#include "expect.h"

#pragma omp requires unified_shared_memory

void* llvm_omp_target_alloc_shared(size_t bytes, int device);
void llvm_omp_target_free_shared(void* memory, int device);

int main(int argc, char** argv) {
  int pageable = 0;
  int* managed = llvm_omp_target_alloc_shared(sizeof *managed, 0);
  int* value = argv[argc - 1][0] == 'm' ? managed : &pageable;
#pragma omp target
  *value = 42;
  EXPECT_EQ(*value, 42);
  llvm_omp_target_free_shared(managed, 0);
}
