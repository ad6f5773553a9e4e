// An impossible allocation gives null, quietly, and leaves the device usable.
// UNSUPPORTED: stock
// RUN: %compile && %run %t 2>&1 | count 0

#include <omp.h>

#include "expect.h"

int main(void) {
  EXPECT(!omp_target_alloc((size_t)1 << 46, 0));
  EXPECT(!omp_target_alloc((size_t)-1, 0));
  int value = 41;
#pragma omp target map(tofrom : value)
  ++value;
  EXPECT_EQ(value, 42);
}
