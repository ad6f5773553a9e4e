/* y = a * x + y on the default device. It forgets to unmap x, which `tenure run --leaks` shows. */
#include <omp.h>
#include <stdio.h>

enum { kCount = 1000 };

int main(void) {
  static double x[kCount], y[kCount];
  for (int i = 0; i < kCount; ++i) {
    x[i] = i;
    y[i] = 1;
  }

#pragma omp target enter data map(to : x)
#pragma omp target teams distribute parallel for map(tofrom : y)
  for (int i = 0; i < kCount; ++i)
    y[i] += 2 * x[i];

  printf("y[999] = %g, computed on device %d\n", y[999], omp_get_default_device());
  return y[999] != 1999;
}
