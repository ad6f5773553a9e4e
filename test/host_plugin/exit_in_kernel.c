// A kernel that calls exit() never returns to the plugin, which must close all the same.
// RUN: %compile && rm -f %t.json && not %launch --report %t.json %t 2>&1 | count 0
// RUN: FileCheck %s --input-file %t.json
// CHECK: "plugin":"host"{{.*}}"live":0,

#include <stdlib.h>

int main(void) {
#pragma omp target
  exit(5);
}
