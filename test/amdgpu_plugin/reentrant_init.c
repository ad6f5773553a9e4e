// hsa_init opens a library, whose constructor registers an image while ours is being registered.
// libomptarget 14 deadlocks on this by itself: it counts devices inside a call_once.
// REQUIRES: clang-16
// RUN: %cc -DLIBRARY -shared -fPIC %s -o %t.so && %compile
// RUN: SPY_OPEN=%t.so TENURE_HSA_LIBRARY=%{build}/test/amdgpu_plugin/libhsa-runtime64.so \
// RUN:   timeout 60 tenure run %t | FileCheck %s

// CHECK: the library was opened
// CHECK: the region ran

#include "expect.h"

#ifdef LIBRARY
__attribute__((constructor)) static void announce(void) { puts("the library was opened"); }

int in_library(void) {
#else
int main(void) {
#endif
  int value = 0;
#pragma omp target map(tofrom : value)
  value += 1;
  EXPECT_EQ(value, 1);
  puts("the region ran");
  return 0;
}
