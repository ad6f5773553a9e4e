/* All threads add to `total`, and the construct lacks reduction(+: total). */
#include <stdio.h>

int main(void) {
  int a[600], total = 0;
  for (int i = 0; i < 600; ++i)
    a[i] = i;
#pragma omp target teams distribute parallel for map(to : a) map(tofrom : total)
  for (int i = 0; i < 600; ++i)
    total += a[i];
  printf("total = %d\n", total);
}
