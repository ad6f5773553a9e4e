// What a region calls reaches the runtime's shared memory, though the call of the region is one
// that the compiler cannot follow, and though each kernel uses another part of that memory.
// REQUIRES: clang-19
// RUN: %compile && %run %t
// RUN: %compile --check && %run %t

#include <omp.h>

#include "expect.h"

enum { kCount = 300, kThreads = 100 };

#pragma omp declare target
__attribute__((noinline)) static void deal(int* counts) {
#pragma omp for schedule(dynamic)
  for (int i = 0; i < kCount; ++i)
    ++counts[i];
}

__attribute__((noinline)) static int lend(void) {
  int level = 0;
#pragma omp parallel
  level = omp_get_level();
  return level;
}

__attribute__((noinline)) static int threads_around_task(void) { return omp_get_num_threads(); }
#pragma omp end declare target

int main(void) {
  int counts[kCount] = {0}, levels = 0, threads = 0;
#pragma omp target map(counts)
  deal(counts);
#pragma omp target parallel num_threads(kThreads) map(counts)
  deal(counts);
  // The bounds of this region are arguments that are not pointers.
#pragma omp target teams distribute parallel for map(levels) reduction(+ : levels)
  for (int i = 0; i < kCount; ++i)
    levels += lend();
#pragma omp target parallel num_threads(kThreads) map(threads)
#pragma omp single
#pragma omp taskloop
  for (int i = 0; i < 2; ++i)
    threads += threads_around_task();
  for (int i = 0; i < kCount; ++i)
    EXPECT_EQ(counts[i], 2);
  EXPECT_EQ(levels, 2 * kCount);
  EXPECT_EQ(threads, 2 * kThreads);
}
