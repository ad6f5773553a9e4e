// An inline variable that two libraries both define is one variable on the device too.
// REQUIRES: clang-22
// RUN: %cc -std=c++17 -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %compile -std=c++17 -rdynamic && %run %t %t.so

#include <dlfcn.h>

#include "expect.h"

#pragma omp declare target
inline int counter = 1;
inline const int kSteps[2] = {10, 100};
#pragma omp end declare target

static int add(int step) {
  int seen = 0;
#pragma omp target map(from : seen)
  seen = counter += kSteps[step];
  return seen;
}

#ifdef LIBRARY
extern "C" int add_in_library() { return add(1); }
#else
int main(int, char** words) {
  EXPECT_EQ(add(0), 11);
  void* const library = dlopen(words[1], RTLD_NOW);
  const auto add_in_library = reinterpret_cast<int (*)()>(dlsym(library, "add_in_library"));
  EXPECT_EQ(add_in_library(), 111);

  counter = 5;
#pragma omp target update to(counter)
  EXPECT_EQ(add(0), 15);
  EXPECT_EQ(add_in_library(), 115);

  dlclose(library);
#pragma omp target update from(counter)
  EXPECT_EQ(counter, 115);
  EXPECT_EQ(add(0), 125);
}
#endif
