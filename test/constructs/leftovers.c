// What the program forgets is reclaimed, and listed apart from what Tenure holds.
// UNSUPPORTED: stock
// RUN: %compile && env TENURE_LEAKS=1 %run --leftovers %t 2>&1 | FileCheck %s
// RUN: not %run %t 2>&1 | FileCheck %s --check-prefix=REPORT
// CHECK: tenure: ledger of the {{[a-z]+}} plugin: 1 launch, 0 live
// CHECK: left by the program, and reclaimed:
// CHECK-DAG: allocation of 8000 bytes on device 0
// CHECK-DAG: allocation of 24 bytes on device 1
// REPORT: 'left_by_program': [{'kind': 'allocation', 'device': 0, 'bytes': 8000

#include <omp.h>

#include "expect.h"

int main(void) {
  static double values[1000];
#pragma omp target enter data map(to : values)
#pragma omp target
  values[0] = 1;
  EXPECT(omp_target_alloc(24, 1));
}
