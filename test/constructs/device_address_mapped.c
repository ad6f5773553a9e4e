// For has_device_addr, clang may map a device address as if it were the host's. This does so by
// hand.
// RUN: %compile && %run %t
// LLVM's plugins hand it to the driver as a host address, which no vendor documents.
// UNSUPPORTED: stock

#include <omp.h>

#include "expect.h"

int main(void) {
  int value = 41;
  int* device = omp_target_alloc(sizeof value, 0);
  const int host = omp_get_initial_device();
  EXPECT_EQ(omp_target_memcpy(device, &value, sizeof value, 0, 0, 0, host), 0);
#pragma omp target map(tofrom : device[ : 1])
  ++*device;
  EXPECT_EQ(omp_target_memcpy(&value, device, sizeof value, 0, 0, host, 0), 0);
  EXPECT_EQ(value, 42);
  omp_target_free(device, 0);
}
