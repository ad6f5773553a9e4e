// The number of devices can be set, and a value that does not parse gets one warning.
// REQUIRES: clang-16
// RUN: %compile && %run %t 2>&1 | FileCheck %s -DCOUNT=4 --implicit-check-not=tenure
// RUN: env TENURE_HOST_DEVICES=" 7 " %run %t | FileCheck %s -DCOUNT=7
// RUN: env TENURE_HOST_DEVICES=lots LIBOMPTARGET_HEAP_SIZE=-1 TENURE_DEBUG=lunch %run %t 2>&1 \
// RUN:   | FileCheck %s -DCOUNT=4 --check-prefixes=CHECK,BAD --implicit-check-not=tenure
// BAD: tenure: warning: ignoring "lunch" in TENURE_DEBUG
// BAD: tenure: warning: ignoring LIBOMPTARGET_HEAP_SIZE="-1": expected a size
// BAD: tenure: warning: ignoring TENURE_HOST_DEVICES="lots": expected a whole number from 0 to 64
// CHECK: [[COUNT]] devices

#include <omp.h>

#include "expect.h"

int main(void) {
  const int last = omp_get_num_devices() - 1;
  int number = -1;
#pragma omp target device(last) map(from : number)
  number = omp_get_device_num();
  printf("%d devices\n", number + 1);
}
