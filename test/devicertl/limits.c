// A limit or a mistake gives a message from the host, and never a wrong result.
// UNSUPPORTED: stock
// RUN: %compile
// RUN: env LIBOMPTARGET_HEAP_SIZE=64K %run %t heap
// RUN: not --crash env LIBOMPTARGET_HEAP_SIZE=64K %launch %t shared 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: the device's heap is full: raise LIBOMPTARGET_HEAP_SIZE
// RUN: not --crash %launch %t assertion 2>&1 | FileCheck %s --check-prefix=ASSERTION
// ASSERTION: limits.c:{{.*}}way != 'a'
// RUN: not tenure check -- %t overrun 2>&1 | FileCheck %s --check-prefix=BEYOND
// BEYOND: out-of-bounds
// RUN: not tenure check -- %t use-after-free 2>&1 | FileCheck %s --check-prefix=FREED
// FREED: use-after-free

#include <assert.h>
#include <omp.h>
#include <stdlib.h>

#include "expect.h"

// Another thread may reach the array, so it cannot be on the stack.
static void publish_a_large_array(int* volatile* where) {
  int large[25000];
  if (omp_get_thread_num() == 0)
    *where = large;
#pragma omp barrier
  (*where)[omp_get_thread_num()] = 1;
#pragma omp barrier
}

int main(int argc, char** argv) {
  const char way = argv[1][0];
  int fits = 0;
#pragma omp target map(fits)
  {
    assert(way != 'a');
    // Freed room is used again, and what is too large is refused.
    for (int i = 0; i < 10; ++i) {
      void* volatile const block = malloc(i < 9 ? 40000 : 70000);
      fits += block != NULL;
      free(block);
    }
    // Of a size that the optimiser does not know, or it moves the block to the stack.
    volatile char* volatile const block = malloc(argc * 8UL);
    void* volatile const neighbour = malloc(100);
    block[way == 'o' ? 64 : 15] = 1;
    free(neighbour);
    free((void*)block);
    if (way == 'u')
      block[0] = 1;
  }
  if (way == 'h')
    EXPECT_EQ(fits, 9);

  int* volatile where[1];
  if (way == 's') {
#pragma omp target parallel num_threads(2) map(alloc : where)
    publish_a_large_array(where);
  }
}
