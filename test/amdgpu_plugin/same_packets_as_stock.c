// LLVM's plugin is known to work on hardware, so ours must hand the GPU the same packets and
// arguments. clang 16 gives code object version 4, and 18 version 5.
// REQUIRES: clang-16 || clang-18
// RUN: %compile && rm -f %t.stock %t.ours %t.report
// RUN: spy=%{build}/test/amdgpu_plugin/libhsa-runtime64.so
// RUN: SPY_PACKETS=%t.stock LD_PRELOAD=$spy LD_LIBRARY_PATH=%{cache}/llvm-%{clang}/lib \
// RUN:   tenure run --sim amd --stock %t
// RUN: SPY_PACKETS=%t.ours TENURE_HSA_LIBRARY=$spy \
// RUN:   tenure run --runtime stock --report %t.report %t
// RUN: grep '"plugin":"amdgpu"' %t.report
// RUN: FileCheck %s < %t.ours
// RUN: diff -u %t.stock %t.ours

// CHECK: block 64 1 1 grid 192 1 1
// CHECK: : 0x1234
// CHECK: block 50 1 1 grid 100 1 1
// CHECK: private {{1[0-9]{4} }}

#include <omp.h>

#include "expect.h"

#pragma omp declare target
static long fibonacci(long n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
#pragma omp end declare target

int main(void) {
  int values[500] = {0};
  long offset = 0x1234;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(64) map(tofrom : values)
  for (int i = 0; i < 500; ++i)
    values[i] = i + (int)offset;
  EXPECT_EQ(values[499], 499 + 0x1234);

#pragma omp target teams num_teams(2) thread_limit(50) map(tofrom : values)
  values[omp_get_team_num()] = 5;
  EXPECT_EQ(values[1], 5);

  long number = 10;
#pragma omp target map(tofrom : number)
  number = fibonacci(number);
  EXPECT_EQ(number, 55);

  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(128) reduction(+ : sum)
  for (int i = 0; i < 300; ++i)
    sum += i;
  EXPECT_EQ(sum, 299 * 150);
}
