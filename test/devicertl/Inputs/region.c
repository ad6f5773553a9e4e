#include "expect.h"

#pragma omp declare target
void note_threads(int* threads);
#pragma omp end declare target

int main(void) {
  int threads[10];
#pragma omp target map(from : threads)
  {
    threads[0] = -1;
#pragma omp parallel num_threads(5)
    note_threads(threads);
  }
  for (int i = 0; i < 10; ++i)
    EXPECT_EQ(threads[i], i % 5);
}
