// A warm region takes nothing from the heap.
// REQUIRES: host && !sanitized
// RUN: %compile && %run %t

#include <stddef.h>

#include "expect.h"

void* __libc_malloc(size_t);
void* __libc_memalign(size_t, size_t);

static _Thread_local volatile int allocations;

void* malloc(size_t bytes) { return ++allocations, __libc_malloc(bytes); }
void* aligned_alloc(size_t alignment, size_t bytes) {
  return ++allocations, __libc_memalign(alignment, bytes);
}

static void regions(void) {
  static int data[8];
  static struct {
    int length, *data;
  } vector = {8, data};
  int weights[2] = {1, 2};
#pragma omp target data map(tofrom : vector, vector.data[0 : 8])
  {
#pragma omp target update to(vector)
#pragma omp target firstprivate(weights)
    vector.data[0] += weights[1];
  }
}

int main(void) {
  for (int round = 0; round < 5; ++round)
    regions();
  EXPECT(allocations > 0);
  allocations = 0;
  for (int round = 0; round < 100; ++round)
    regions();
  EXPECT_EQ(allocations, 0);
}
