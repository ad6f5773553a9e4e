// The heap, OpenMP's allocators, and locals that other threads see.
// RUN: %compile && %run %t

#include <omp.h>
#include <stdint.h>
#include <stdlib.h>

#include "expect.h"

#pragma omp declare target
// Each call has an array that its threads share, and they soon outgrow shared memory.
static int recurse(int depth) {
  int cells[100];
#pragma omp parallel for
  for (int i = 0; i < 100; ++i)
    cells[i] = depth;
  const int below = depth > 1 ? recurse(depth - 1) : 0;
  return below + cells[0] + cells[99];
}

static int use_allocators(void) {
  omp_alloctrait_t traits[] = {
      {omp_atk_alignment, 256}, {omp_atk_pool_size, 100}, {omp_atk_fallback, omp_atv_null_fb}};
  const omp_allocator_handle_t small = omp_init_allocator(omp_default_mem_space, 3, traits);
  omp_set_default_allocator(small);
  char* const first = omp_calloc(6, 10, omp_null_allocator);
  int holds = (uintptr_t)first % 256 == 0 && first[59] == 0 && !omp_alloc(60, small);
  first[0] = 7;
  char* const moved = omp_realloc(first, 500, omp_default_mem_alloc, small);
  char* const second = omp_alloc(100, small);
  holds = holds && moved[0] == 7 && second;
  omp_free(moved, omp_default_mem_alloc);
  omp_free(second, omp_null_allocator);
  omp_destroy_allocator(small);
  return holds;
}
#pragma omp end declare target

int main(void) {
  int sum = 0, holds = 0;
#pragma omp target map(sum, holds)
  sum = recurse(5), holds = use_allocators();
  EXPECT_EQ(sum, 30);
  EXPECT(holds);

  // Only the runtime's calls keep the optimiser from running this with all threads.
#pragma omp target map(sum)
  {
    int* const cells = omp_alloc(100 * sizeof(int), omp_default_mem_alloc);
#pragma omp parallel for
    for (int i = 0; i < 100; ++i)
      cells[i] = i;
    sum = cells[1] + cells[99];
    omp_free(cells, omp_default_mem_alloc);
  }
  EXPECT_EQ(sum, 100);

  sum = 0;
#pragma omp target parallel for num_threads(70) reduction(+ : sum)
  for (int i = 0; i < 140; ++i) {
    volatile char* const block = malloc(i + 1);
    block[i] = 1;
    sum += block[i] + recurse(2);
    free((void*)block);
  }
  EXPECT_EQ(sum, 140 * 7);
}
