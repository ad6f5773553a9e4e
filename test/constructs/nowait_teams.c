// New `nowait` regions arrive while the teams of earlier ones are at work.
// RUN: %compile && %run %t
// LLVM's own host plugin starts those teams on libomp's helper threads, and libomp aborts.
// UNSUPPORTED: host && stock

#include <unistd.h>

#include "expect.h"

enum { kRegions = 100, kCount = 64, kSteps = 2000 };

int main(void) {
  static int rows[kRegions][kCount];
  for (int region = 0; region < kRegions; ++region) {
    int* const row = rows[region];
#pragma omp target teams distribute parallel for nowait map(from : row[0 : kCount]) \
    firstprivate(region)
    for (int i = 0; i < kCount; ++i) {
      volatile int sum = region;
      for (int step = 0; step < kSteps; ++step)
        sum += 1;
      row[i] = sum;
    }
    usleep(50);
  }
#pragma omp taskwait
  for (int region = 0; region < kRegions; ++region)
    EXPECT_EQ(rows[region][kCount - 1], region + kSteps);
}
