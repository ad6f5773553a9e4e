// Under an OpenMP runtime too, each failed call ends in a right result or in one message.
// RUN: %compile && %sweep %t

#include "expect.h"

int main(void) {
  int values[8] = {1, 2, 3, 4, 5, 6, 7, 8}, sum = 0;
#pragma omp target data map(to : values)
  {
#pragma omp target teams distribute reduction(+ : sum) num_teams(2) thread_limit(1)
    for (int i = 0; i < 8; ++i)
      sum += values[i]++;
#pragma omp target update from(values)
  }
  EXPECT_EQ(sum, 36);
  EXPECT_EQ(values[7], 9);
}
