// Gangs, workers and vectors; and asynchronous queues, whose callbacks call the driver.
// RUN: %gcc -fopenacc %s -o %t && %run-gcc %t
// RUN: not %run-gcc %t overrun 2>&1 | FileCheck %s

// CHECK: error: out of bounds: write of 4 bytes
// CHECK: 0 bytes past the end of the allocation of 400 bytes

#include "expect.h"

// From openacc.h, which only GCC finds.
void* acc_malloc(size_t bytes);
void acc_free(void* memory);

enum { kRows = 6, kColumns = 70 };

int main(int argc, char** argv) {
  int table[kRows][kColumns] = {{0}};
  int sum = 0;
#pragma acc data copyout(table)
  {
#pragma acc parallel loop gang worker num_gangs(2) num_workers(4) async(1)
    for (int row = 0; row < kRows; ++row)
#pragma acc loop vector
      for (int column = 0; column < kColumns; ++column)
        table[row][column] = row + column;
#pragma acc parallel loop collapse(2) reduction(+ : sum) wait(1) async(2)
    for (int row = 0; row < kRows; ++row)
      for (int column = 0; column < kColumns; ++column)
        sum += table[row][column];
#pragma acc wait
    EXPECT_EQ(table[5][69], 0);  // It would not be, had the loop run on the host.
  }
  EXPECT_EQ(table[5][69], 74);
  EXPECT_EQ(sum, 15540);

  int* const cells = acc_malloc(100 * sizeof *cells);
#pragma acc kernels deviceptr(cells)
  cells[98 + argc] = 1;
  acc_free(cells);
}
