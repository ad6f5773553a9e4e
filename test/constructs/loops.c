// Every iteration runs once, whatever launch shape its trip count leads to.
// RUN: %compile && %run %t

#include <stdlib.h>

#include "expect.h"

static void check(int count) {
  float* x = calloc(count, sizeof *x);
#pragma omp target teams distribute parallel for map(tofrom : x[ : count])
  for (int i = 0; i < count; ++i)
    x[i] += 2.0F * (float)i;
  for (int i = 0; i < count; ++i)
    EXPECT_EQ(x[i], 2 * i);
  free(x);
}

int main(void) {
  const int counts[] = {1, 31, 77, 1000, 20011};
  for (int i = 0; i < 5; ++i)
    check(counts[i]);

  int grid[13][17] = {{0}};
#pragma omp target teams distribute parallel for collapse(2) num_teams(3) thread_limit(40) \
    map(tofrom : grid)
  for (int row = 0; row < 13; ++row)
    for (int column = 0; column < 17; ++column)
      grid[row][column] += row * 100 + column;
  for (int row = 0; row < 13; ++row)
    for (int column = 0; column < 17; ++column)
      EXPECT_EQ(grid[row][column], row * 100 + column);
}
