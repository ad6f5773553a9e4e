// Recursion and calls through pointers, which need a stack on the device.
// RUN: %compile && %run %t

#include "expect.h"

#pragma omp declare target
__attribute__((noinline)) int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__attribute__((noinline)) int negate(int n) { return -n; }
#pragma omp end declare target

int main(void) {
  int results[8];
#pragma omp target teams distribute parallel for map(from : results)
  for (int i = 0; i < 8; ++i) {
    int (*volatile function)(int) = i % 2 ? fibonacci : negate;
    results[i] = function(i);
  }
  const int expected[] = {0, 1, -2, 2, -4, 5, -6, 13};
  for (int i = 0; i < 8; ++i)
    EXPECT_EQ(results[i], expected[i]);
}
