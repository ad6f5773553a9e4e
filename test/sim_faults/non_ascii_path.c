// A path reaches the user as it is spelt, though PTX escapes it and ptxas divides it at a
// backslash.
// REQUIRES: gpu
// RUN: rm -rf %t && mkdir -p %t/données && cd %t
// RUN: cp %s données/計算.c && cp %s données/251.c
// RUN: %cc -O1 -gline-tables-only données/計算.c -o first
// RUN: %cc -O1 -gline-tables-only données/251.c -o second
// RUN: not --crash %launch -- ./first 2>&1 | FileCheck %s -DNAME=計算
// RUN: not --crash %launch -- ./second 2>&1 | FileCheck %s -DNAME=251

int main(void) {
  int values[4] = {0};
  int index = 4;
#pragma omp target map(values)
  // CHECK: données/[[NAME]].c:[[#@LINE+1]]
  values[index] = 1;
}
