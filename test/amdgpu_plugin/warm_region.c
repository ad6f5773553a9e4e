// All that 100 more regions with four small arrays ask of the runtime: no allocation, no new signal
// or queue, no copy but the program's own, and at most two waits each: for the kernel, and then
// for the downloads. A wait calls again every 100 ms, to look for a fault, so a loaded machine may
// add a few. libomptarget 14 needs a wait after each download.
// REQUIRES: clang-15-or-later
// RUN: %compile && rm -f %t.*.json && export LIBOMPTARGET_AMDGPU_STREAM_BUSYWAIT=100000000
// RUN: export LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE=1024
// RUN: %launch --sim-report %t.warm.json %t 2
// RUN: %launch --sim-report %t.more.json %t 102
// RUN: %{python} %S/../constructs/Inputs/calls.py %t.more.json %t.warm.json \
// RUN:   | FileCheck %s --match-full-lines --implicit-check-not=hsa_

// CHECK: hsa_amd_memory_async_copy 800
// CHECK: hsa_queue_add_write_index_relaxed 100
// CHECK: hsa_signal_load_relaxed {{[0-3]?[0-9]?[0-9]}}
// CHECK: hsa_signal_silent_store_relaxed 900
// CHECK: hsa_signal_store_screlease 100
// CHECK: hsa_signal_wait_scacquire {{9[0-9]|1[0-9][0-9]|2[0-4][0-9]}}

#include <stdlib.h>

#include "expect.h"

int main(int argc, char** argv) {
  EXPECT_EQ(argc, 2);
  const long regions = strtol(argv[1], NULL, 10);
  long a[16] = {0}, b[16] = {0}, c[16] = {0}, d[16] = {0};
  for (long i = 0; i < regions; ++i) {
#pragma omp target map(tofrom : a, b, c, d)
    a[0] += 1, b[5] += 1, c[10] += 1, d[15] += 1;
  }
  EXPECT_EQ(a[0] + b[5] + c[10] + d[15], 4 * regions);
}
