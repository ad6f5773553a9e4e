// The software NVIDIA GPU runs PTX, and says how to keep it in the cubin.
// REQUIRES: nvidia
// RUN: %cc -g0 %s -o %t
// RUN: not --crash %launch -- %t 2>&1 | FileCheck %s
// CHECK: the cubin holds no PTX{{.*}}compile with -gline-tables-only

int main(void) {
#pragma omp target
  ;
}
