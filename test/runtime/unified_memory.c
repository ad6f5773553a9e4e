// Only `close` gives a variable a copy on the device.
// REQUIRES: host
// RUN: %compile && %run %t

#include <omp.h>

#include "expect.h"

#pragma omp requires unified_shared_memory

int declared = 1;
#pragma omp declare target to(declared)

int main(void) {
  int shared = 1;
  int apart = 1;
  declared = 5;
#pragma omp target map(to : shared) map(close, to : apart)
  shared = apart = ++declared;
  EXPECT(shared == 6 && declared == 6 && apart == 1);
}
