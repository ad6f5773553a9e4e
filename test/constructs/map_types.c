// Each map type moves data in its own directions, and no others.
// RUN: %compile && %run %t

#include "expect.h"

int main(void) {
  int in = 1, out = 2, both = 3, scratch = 4;
#pragma omp target map(to : in) map(from : out) map(tofrom : both) map(alloc : scratch)
  {
    scratch = in * 10;
    out = scratch + 1;
    both += 100;
    in = -1;
  }
  EXPECT_EQ(in, 1);
  EXPECT_EQ(out, 11);
  EXPECT_EQ(both, 103);
  EXPECT_EQ(scratch, 4);

  // A section that does not start at the array's first element.
  int values[100] = {0};
#pragma omp target map(tofrom : values[40 : 20])
  for (int i = 40; i < 60; ++i)
    values[i] = i;
  for (int i = 0; i < 100; ++i)
    EXPECT_EQ(values[i], i >= 40 && i < 60 ? i : 0);

  int kept = 5, seen = 0;
#pragma omp target data map(to : kept)
  {
    kept = 6;
#pragma omp target map(to : kept) map(from : seen)
    seen = kept;
    EXPECT_EQ(seen, 5);
#pragma omp target update to(kept)
#pragma omp target map(to : kept)
    kept *= 7;
    EXPECT_EQ(kept, 6);
#pragma omp target update from(kept)
  }
  EXPECT_EQ(kept, 42);
}
