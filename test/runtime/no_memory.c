// With the host's heap used up at any point, an allocation is null and a free still works.
// REQUIRES: host
// UNSUPPORTED: sanitized
// RUN: %compile && %run %t && env TENURE_CHECK=1 %run %t

#include <omp.h>

#include "expect.h"

void* __libc_malloc(size_t bytes);  // NOLINT: glibc's own name

/// Negative for no limit.
static volatile int calls_left = -1;

void* malloc(size_t bytes) {
  if (calls_left > 0)
    --calls_left;
  return calls_left == 0 ? NULL : __libc_malloc(bytes);
}

int main(void) {
  int value = 1;
#pragma omp target map(value)
  ++value;

  enum { kBlocks = 40 };
  void* blocks[kBlocks];
  for (int i = 0; i < kBlocks; ++i) {
    calls_left = i + 1;
    blocks[i] = omp_target_alloc((size_t)(i + 1) << 16, 0);
  }
  calls_left = 0;
  for (int i = 0; i < kBlocks; ++i)
    omp_target_free(blocks[i], 0);
  calls_left = -1;
  EXPECT(blocks[0] == NULL && blocks[kBlocks - 1] != NULL);

#pragma omp target map(value)
  ++value;
  EXPECT_EQ(value, 3);
}
