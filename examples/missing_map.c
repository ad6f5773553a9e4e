/* The map copies the struct, but not the array that it points to. On the host device this gives
 * the right answer and on a GPU a bare fault; a software GPU says what is wrong. */
#include <stdio.h>

struct Vector {
  double* values;
  int count;
};

int main(void) {
  double values[] = {1, 2, 3, 4};
  struct Vector vector = {values, 4};
  double sum = 0;

#pragma omp target map(to : vector) map(tofrom : sum)
  for (int i = 0; i < vector.count; ++i)
    sum += vector.values[i];

  printf("sum = %g\n", sum);
}
