// Host threads map their own data and one shared table at the same time, on two devices.
// RUN: %compile && %run %t

#include <omp.h>

#include "expect.h"

static int table[256];

int main(void) {
  for (int i = 0; i < 256; ++i)
    table[i] = i * i;

  // Under any plugin, libomptarget 15 crashes when two threads unmap the same array last.
#if __clang_major__ == 15
#pragma omp target data map(to : table) device(0)
#pragma omp target data map(to : table) device(1)
#endif
#pragma omp parallel for num_threads(8)
  for (int job = 0; job < 64; ++job) {
    int own[16] = {0};
#pragma omp target map(to : table) map(tofrom : own) device(job % 2)
    for (int i = 0; i < 16; ++i)
      own[i] += table[job + i];
    for (int i = 0; i < 16; ++i)
      EXPECT_EQ(own[i], (job + i) * (job + i));
  }
}
