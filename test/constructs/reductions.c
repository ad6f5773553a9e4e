// Reductions across teams, several times over, since their scratch memory is reused.
// RUN: %compile && %run %t

#include "expect.h"

int main(void) {
  for (int count = 1000; count <= 3000; count += 1000) {
    long sum = 0;
    double largest = -1;
#pragma omp target teams distribute parallel for reduction(+ : sum) reduction(max : largest) \
    map(tofrom : sum, largest)
    for (int i = 0; i < count; ++i) {
      sum += i;
      largest = i * 0.5 > largest ? i * 0.5 : largest;
    }
    EXPECT_EQ(sum, count * (count - 1) * 0.5);
    EXPECT_EQ(largest, (count - 1) * 0.5);
  }
}
