// Adds the numbers below the one given. Without its reduction clause, the project's test fails.

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  const long count = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
  long total = 0;
#pragma omp target teams distribute parallel for map(tofrom : total) reduction(+ : total)
  for (long i = 0; i < count; ++i)
    total += i;
  printf("%ld\n", total);
}
