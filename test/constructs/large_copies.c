// Sizes around those at which the pool and the copy paths change their ways, at odd addresses.
// RUN: %compile && %run %t

#include <stdlib.h>

#include "expect.h"

static void check(size_t bytes) {
  unsigned char* block = malloc(bytes + 1);
  unsigned char* data = block + 1;
  for (size_t i = 0; i < bytes; ++i)
    data[i] = i % 251;
#pragma omp target map(tofrom : data[ : bytes])
  {
    data[0] += 1;
    data[bytes - 1] += 2;
  }
  data[0] -= 1;
  data[bytes - 1] -= 2;
  size_t wrong = 0;
  for (size_t i = 0; i < bytes; ++i)
    wrong += data[i] != i % 251;
  EXPECT_EQ(wrong, 0);
  free(block);
}

int main(void) {
  const size_t sizes[] = {1, 65, (32 << 10) + 1, 1 << 20, (1 << 20) + 1, (9 << 20) + 3};
  for (int round = 0; round < 2; ++round)
    for (int i = 0; i < 6; ++i)
      check(sizes[i]);
}
