// Closing a library drops the mappings of its own memory. Those that it made of other memory stay,
// with their names. So it is for a library that an exit handler closes, too.
// RUN: %cc -DLIBRARY -gline-tables-only -shared -fPIC %s -o %t.so
// RUN: %compile && env TENURE_LEAKS=1 %run --leftovers %t %t.so 2>&1 | FileCheck %s
// CHECK-NOT: own_table
// CHECK: left by the program
// CHECK-NOT: own_table

#include <dlfcn.h>
#include <omp.h>
#include <stdlib.h>

#include "expect.h"

#ifdef LIBRARY
int* map_both(int* foreign, int keep_own) {
  static int own_table[100];
  // CHECK: allocation of 12 bytes{{.*}}foreign[0:3]{{.*}}closed_library.c:[[@LINE+2]]
  // CHECK-NOT: own_table
#pragma omp target enter data map(to : foreign[0 : 3]) map(to : own_table)
#pragma omp target
  foreign[0] += ++own_table[0];
#pragma omp target exit data map(delete : own_table) if (!keep_own)
  return own_table;
}
#else
static const char* path;
static void* library;
static int values[3];

static int* open_and_call(int keep_own) {
  EXPECT(library = dlopen(path, RTLD_NOW));
  return ((int* (*)(int*, int))dlsym(library, "map_both"))(values, keep_own);
}

static void cycle(void) {
  const int* own_table = open_and_call(1);
  EXPECT(omp_target_is_present(own_table, 0));
  dlclose(library);
  EXPECT(!omp_target_is_present(own_table, 0) && omp_target_is_present(values, 0));
}

static void close_library(void) { dlclose(library); }
static void cycle_and_reopen(void) {
  close_library();
  cycle();
  open_and_call(0);
}

int main(int count, char** words) {
  path = words[count - 1];
  atexit(close_library);  // Runs after the library has unregistered.
  cycle();
  open_and_call(0);
  atexit(cycle_and_reopen);  // Runs before.
#pragma omp target update from(values)
  EXPECT_EQ(values[0], 2);
}
#endif
