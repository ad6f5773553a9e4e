// A program with no region has an empty image, which is no reason to refuse it.
// RUN: %compile && tenure check -- %t 2>&1 | FileCheck %s
// CHECK: warning: leak:
// CHECK: checked no kernels: no errors, 1 warning

int main(void) {
  static int values[4];
#pragma omp target enter data map(to : values)
}
