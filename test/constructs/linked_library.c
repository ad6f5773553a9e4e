// A program and a library that it links each bring an image, and each image its own globals.
// RUN: %cc -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %compile %t.so && %run %t

#include "expect.h"

int count_in_library(void);

#ifdef LIBRARY
#pragma omp declare target
int library_calls = 100;
#pragma omp end declare target

int count_in_library(void) {
  int count = 0;
#pragma omp target map(from : count)
  count = ++library_calls;
  EXPECT_EQ(library_calls, 100);
  return count;
}
#else
int main(void) {
  for (int call = 1; call <= 2; ++call) {
    int doubled = count_in_library();
#pragma omp target map(tofrom : doubled)
    doubled *= 2;
    EXPECT_EQ(doubled, 200 + 2 * call);
  }
}
#endif
