/* Heat spreads along a rod whose end gets warmer. docs/tutorial.md finds its three mistakes. */
#include <stdio.h>

enum { N = 4096, kSteps = 20 };

static double rod[N], next[N], conductivity[N];

int main(void) {
  for (int i = 0; i < N; ++i)
    conductivity[i] = 0.25;

  double change = 0;
#pragma omp target data map(from : rod) map(alloc : next)
  for (int step = 0; step < kSteps; ++step) {
    rod[0] = step;
    change = 0;
#pragma omp target teams distribute parallel for map(to : conductivity) map(tofrom : change)
    for (int i = 1; i < N - 1; ++i) {
      next[i] = rod[i] + conductivity[i] * (rod[i - 1] - 2 * rod[i] + rod[i + 1]);
      change += next[i] - rod[i];
    }
#pragma omp target teams distribute parallel for
    for (int i = 1; i < N - 1; ++i)
      rod[i] = next[i];
  }
  printf("rod[1] = %.3f, last change = %.3f\n", rod[1], change);
}
