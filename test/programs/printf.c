// LLVM's device runtime for AMD GPUs prints nothing.
// UNSUPPORTED: amd
// RUN: %compile && %run %t | FileCheck %s
// CHECK: from the device: -7 2.50 text

#include <stdio.h>

int main(void) {
  int number = -7;
#pragma omp target
  printf("from the device: %d %.2f %s\n", number, 2.5, "text");
}
