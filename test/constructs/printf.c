// On AMD GPUs printf is a call to the host, which older compilers and LLVM 19's plugin lack.
// UNSUPPORTED: amd && (!clang-19-or-later || stock && clang-19)
// RUN: %compile && %run %t | FileCheck %s --strict-whitespace
// CHECK: from the device: -7 2.50 text
// CHECK-NEXT: [   -7|0x1234567890|c|100%|te|1.0e+100]
// CHECK-DAG: thread 0 says a
// CHECK-DAG: thread 1 says a text that is longer than the packet which carries it to the host

#include <stdio.h>

int main(void) {
  int number = -7;
#pragma omp target
  {
    printf("from the device: %d %.2f %s\n", number, 2.5, "text");
    printf("[%*d|%#lx|%c|100%%|%.2s|%.1e]\n", 5, number, 0x1234567890, 'c', "text", 1e100);
  }
#pragma omp target parallel for num_threads(2)
  for (int i = 0; i < 2; ++i)
    printf("thread %d says %s\n", i,
           i ? "a text that is longer than the packet which carries it to the host" : "a");
}
