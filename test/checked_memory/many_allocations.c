// Guards would need more mappings than Linux allows. The program still runs, and is told once.
// REQUIRES: clang-16
// RUN: %compile && %run %t 2>&1 | FileCheck %s --implicit-check-not=tenure:
// CHECK: tenure: warning: --check guards 24000 allocations at a time

#include <omp.h>

#include "expect.h"

enum { kCount = 34000 };

int main(void) {
  static int* blocks[kCount];
  for (int i = 0; i < kCount; ++i) {
    blocks[i] = omp_target_alloc(sizeof(int), 0);
    EXPECT(blocks[i]);
  }
  int* const last = blocks[kCount - 1];
#pragma omp target is_device_ptr(last)
  *last = 1;
  for (int i = 0; i < kCount; ++i)
    omp_target_free(blocks[i], 0);
}
