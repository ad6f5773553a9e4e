// A function that updates through a pointer may be given a thread's own variable.
// RUN: %compile && %run %t

#include "expect.h"

enum { kCount = 100 };

#pragma omp declare target
__attribute__((noinline)) int add(int* to, int amount) {
  int before = 0;
#pragma omp atomic capture
  {
    before = *to;
    *to += amount;
  }
  return before;
}
#pragma omp end declare target

int main(void) {
  int results[kCount], total = 0;
#pragma omp target teams distribute parallel for map(from : results) map(total)
  for (int i = 0; i < kCount; ++i) {
    int own[2] = {i, 7};
    add(&total, 1);
    results[i] = add(&own[1], i) + own[0] + own[1];
  }
  EXPECT_EQ(total, kCount);
  for (int i = 0; i < kCount; ++i)
    EXPECT_EQ(results[i], 14 + 2 * i);
}
