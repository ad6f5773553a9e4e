// clang 14 cannot read Debian's math library for AMD GPUs.
// UNSUPPORTED: amd && clang-14
// RUN: %compile -lm && %run %t

#include <math.h>

#include "expect.h"

enum { kCount = 64 };

#pragma omp declare target
static double formula(double x) { return sin(x) * exp(x / 9) + sqrt(x) / log(x + 2) + pow(x, 1.5); }
#pragma omp end declare target

int main(void) {
  double results[kCount];
#pragma omp target teams distribute parallel for map(from : results)
  for (int i = 0; i < kCount; ++i)
    results[i] = formula(i * 0.37);
  for (int i = 0; i < kCount; ++i)
    EXPECT(fabs(results[i] - formula(i * 0.37)) < 1e-12);
}
