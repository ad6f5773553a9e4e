// Copies are right at any offset in memory that the program or a setting has pinned.
// REQUIRES: clang-17-or-later
// UNSUPPORTED: stock
// RUN: %compile && %run %t
// RUN: env LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS=" Mandatory" %run %t

#include <stdlib.h>

#include "expect.h"

void* llvm_omp_target_lock_mem(void* memory, size_t bytes, int device);
void llvm_omp_target_unlock_mem(void* memory, int device);

static int values[5000];

static void add_one(int first, int count) {
#pragma omp target map(tofrom : values[first : count])
  for (int i = first; i < first + count; ++i)
    values[i] += 1;
}

int main(void) {
  add_one(0, 5000);
  llvm_omp_target_lock_mem(values, sizeof values, 0);
  add_one(1001, 999);
  llvm_omp_target_unlock_mem(values, 0);
  for (int i = 0; i < 5000; ++i)
    EXPECT_EQ(values[i], i > 1000 && i < 2000 ? 2 : 1);

  // A map may also cover more than is pinned, unless it has to be pinned itself.
  if (getenv("LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS") != NULL)
    return 0;
  for (int first = 0; first < 5000; first += 2450) {
    llvm_omp_target_lock_mem(values + first, 100 * sizeof(int), 0);
    add_one(0, 5000);
    llvm_omp_target_unlock_mem(values + first, 0);
  }
  for (int i = 0; i < 5000; ++i)
    EXPECT_EQ(values[i], i > 1000 && i < 2000 ? 5 : 4);
}
