// A frame on NVIDIA holds the registers that a function saves, which its PTX does not show. These
// take 136 or 144 bytes, so the default stack of 1,024 has room for seven.
// REQUIRES: nvidia
// RUN: %compile -O2
// RUN: %run %t 7
// RUN: not --crash %launch -- %t 8 2>&1 | FileCheck %s
// RUN: env LIBOMPTARGET_STACK_SIZE=8k %run %t 50
// CHECK: error: stack overflow: no room is left for a call of walk

#include <stdlib.h>

#define FOUR(step, n) step(n##0) step(n##1) step(n##2) step(n##3)
#define SIXTEEN(step) FOUR(step, 1) FOUR(step, 2) FOUR(step, 3) FOUR(step, 4)
#define KEEP(i) const double kept##i = table[(depth + (i)) % 64] * depth;
#define USE(i) result = result * kept##i + 1;

#pragma omp declare target
static double table[64];

__attribute__((noinline)) static double walk(int depth) {
  if (depth == 1)
    return 1;
  SIXTEEN(KEEP)
  table[depth] = depth;
  double result = walk(depth - 1);
  SIXTEEN(USE)
  return result;
}
#pragma omp end declare target

int main(int argc, char** argv) {
  const int depth = (int)strtol(argv[argc - 1], NULL, 10);
  double result = 0;
#pragma omp target map(from : result)
  result = walk(depth);
  return result < 1;
}
