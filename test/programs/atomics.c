// RUN: %compile && %run %t

#include "expect.h"

enum { kCount = 1024 };

int main(void) {
  int next = 0, taken[kCount] = {0};
  unsigned long bits = 0;
  double total = 0;
#pragma omp target teams distribute parallel for map(tofrom : next, taken, bits, total)
  for (int i = 0; i < kCount; ++i) {
    int ticket;
#pragma omp atomic capture
    ticket = next++;
    taken[ticket] = 1;
#pragma omp atomic
    bits |= 1UL << i % 48;
#pragma omp atomic
    total += 0.25;
  }
  for (int i = 0; i < kCount; ++i)
    EXPECT_EQ(taken[i], 1);
  EXPECT_EQ(bits, (1UL << 48) - 1);
  EXPECT_EQ(total, kCount * 0.25);
}
