// RUN: %compile && %run %t
// These back ends crash on a narrow atomic update.
// UNSUPPORTED: (gpu && clang-14) || (amd && clang-15)

#include "expect.h"

enum { kCount = 1024 };

// Compilers update the whole word, which reaches past what is mapped.
static void narrow(void) {
  char count = 0;
  short thirds[3] = {0};
#pragma omp target teams distribute parallel for map(tofrom : count, thirds)
  for (int i = 0; i < 99; ++i) {
#pragma omp atomic
    ++count;
#pragma omp atomic
    ++thirds[i % 3];
  }
  EXPECT_EQ(count, 99);
  EXPECT_EQ(thirds[2], 33);

#pragma omp target teams num_teams(1) map(from : count)
  {
    char in_team = 0;
#pragma omp parallel for
    for (int i = 0; i < 77; ++i) {
#pragma omp atomic
      ++in_team;
    }
    count = in_team;
  }
  EXPECT_EQ(count, 77);
}

int main(void) {
  narrow();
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
