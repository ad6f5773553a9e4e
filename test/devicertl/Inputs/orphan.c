#include <omp.h>

#pragma omp declare target
void note_threads(int* threads) {
#pragma omp for schedule(static, 1)
  for (int i = 0; i < 10; ++i)
    threads[i] = omp_get_thread_num();
}
#pragma omp end declare target
