// Every kernel, copy, allocation and load is on the timeline and in the table, deferred ones too.
// RUN: %compile && rm -rf %t.d && mkdir %t.d
// RUN: TENURE_PROFILE=%t.d/%%p.json %run %t 2>&1 | FileCheck %s --check-prefix=TABLE
// RUN: %{python} %S/Inputs/timeline.py %t.d/[0-9]*.json > %t.events
// RUN: FileCheck %s < %t.events
// RUN: %if gpu %{ FileCheck %s --check-prefix=GPU < %t.events %}
// RUN: %launch --profile %t.d/option.json -- %t && grep -q traceEvents %t.d/option.json
//
// The program's own name need not even be text.
// RUN: cp %t %t.d/$'a"\\\xff' && %launch --profile %t.d/name.json -- %t.d/a?*
// RUN: %{python} %S/Inputs/timeline.py %t.d/name.json | grep -F 'process a"\'
//
// A file that cannot be written costs one message, and not the table or the run.
// RUN: TENURE_PROFILE=%t.d/missing/p.json %launch -- %t 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=UNWRITABLE,TABLE --implicit-check-not=error
// UNWRITABLE: error: cannot write {{.*}}missing/p.json: No such file or directory

// TABLE: tenure: profile
// TABLE-NEXT: count total ms mean ms kernel
// TABLE-DAG: {{^ +}}1 {{[0-9.]+ +[0-9.]+}} operator"" _twice(unsigned long long):
// TABLE-DAG: {{^ +}}3 {{[0-9.]+ +[0-9.]+}} increase(double*):
// TABLE: count total ms bytes operation
// TABLE: {{^ +}}1 {{.*}} 4000 copy device to device

// CHECK: process timeline.cpp.tmp
// CHECK-DAG: 3 x 'allocation' bytes=8000 on [[DEVICE:[a-z]+ device 0]], thread
// CHECK-DAG: 3 x 'copy from device' bytes=8000 on [[DEVICE]]
// CHECK-DAG: 3 x 'copy to device' bytes=8000 on [[DEVICE]]
// CHECK-DAG: 1 x 'copy device to device' bytes=4000 on [[DEVICE]]
// CHECK-DAG: 1 x 'module load' bytes={{[0-9]+}} on [[DEVICE]], thread
// CHECK-DAG: 1 x 'operator"" _twice(unsigned long long):

#include <omp.h>

#include "expect.h"

enum { kCount = 1000 };

// GPU: 3 x 'increase(double*):[[#@LINE+3]]' blocks=[3, 1, 1] threads=[64, 1, 1]
// GPU-SAME: device 0, stream
void increase(double* values) {
#pragma omp target teams distribute parallel for nowait num_teams(3) thread_limit(64) \
    map(values[0 : kCount])
  for (int i = 0; i < kCount; ++i)
    values[i] += 1;
}

/// Its name has quotes in it.
int operator""_twice(unsigned long long count) {
  int twice = 0;
#pragma omp target map(from : twice)
  twice = 2 * count;
  return twice;
}

int main() {
  static double values[3][kCount];
  for (double* row : values)
    increase(row);
#pragma omp taskwait
  EXPECT_EQ(values[2][kCount - 1], 1);
  EXPECT_EQ(21_twice, 42);

  void* const from = omp_target_alloc(4000, 0);
  void* const to = omp_target_alloc(4000, 0);
  EXPECT_EQ(omp_target_memcpy(to, from, 4000, 0, 0, 0, 0), 0);
  omp_target_free(to, 0);
  omp_target_free(from, 0);
}
