// An array whose size is no multiple of 16 cannot both touch its guard and be aligned as clang
// expects. A write into the gap is still caught, and a read if the user gives up the alignment.
// RUN: %compile
// RUN: %run %t none 2>&1 | count 0
// RUN: not --crash %launch -- %t write 2>&1 | FileCheck %s -DACCESS=write
// RUN: TENURE_CHECK_ALIGNMENT=1 not --crash %launch -- %t read 2>&1 | FileCheck %s -DACCESS=read
// CHECK: error: out of bounds: [[ACCESS]] at
// CHECK: 0 bytes past the end of the allocation of 40 bytes

#include <stdint.h>
#include <string.h>

#include "expect.h"

enum { kCount = 10 };

int main(int argc, char** argv) {
  const int written = strcmp(argv[argc - 1], "write") == 0 ? kCount : 0;
  const int read = strcmp(argv[argc - 1], "read") == 0 ? kCount : 0;
  int values[kCount] = {0};
  uintptr_t address = 0;
#pragma omp target map(values, address)
  {
    values[written] = values[read] + 1;
    address = (uintptr_t)values;
  }
  EXPECT_EQ(address % 16, 0);
}
