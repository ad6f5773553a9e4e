// omp_get_gprivate_limit, of LLVM 23, gives what a team of the device may ask for.
// REQUIRES: gpu && clang-22
// RUN: %compile -D_GNU_SOURCE && %run %t | FileCheck %s
// CHECK: {{^(49152|65536|166912)$}}

#include <dlfcn.h>
#include <stdio.h>

int main(void) {
#pragma omp target
  {
  }
  size_t (*const limit)(int device, int group) = dlsym(RTLD_DEFAULT, "omp_get_gprivate_limit");
  printf("%zu\n", limit(0, 0));
}
