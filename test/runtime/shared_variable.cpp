// An inline variable that two libraries both define is one variable on the device too.
// REQUIRES: clang-22-or-later
// RUN: %cc -std=c++17 -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: %compile -std=c++17 -rdynamic -pthread
// RUN: %run %t %t.so values && %run %t %t.so addresses && %run %t %t.so threads
// RUN: not --crash %launch -- %t %t.so both 2>&1 | FileCheck %s
// CHECK: several libraries define 'counter', and a kernel changed two of their copies

#include <dlfcn.h>
#include <pthread.h>

#include "expect.h"

#pragma omp declare target
inline int counter = 1;
inline const int kSteps[2] = {10, 100};
#pragma omp end declare target

static int add(int step) {
  int seen = 0;
#pragma omp target map(from : seen)
  {
#pragma omp atomic capture
    seen = counter += kSteps[step];
  }
  return seen;
}

/// The device's address of the variable, where the runtime cannot see it.
struct Kept {
  int* pointer;
};

#ifdef LIBRARY
extern "C" int add_in_library() { return add(1); }

extern "C" void add_through(Kept kept, int directly) {
#pragma omp target map(to : kept)
  {
    *kept.pointer += 1000;
    counter += directly;
  }
}

extern "C" int set_and_read(int* argument) {
  int seen = 0;
#pragma omp target map(from : seen)
  {
    *argument = 7;
    seen = counter;
  }
  return seen;
}
#else
#define CALL(name, ...) reinterpret_cast<int (*)(__VA_ARGS__)>(dlsym(library, name))

static void* library;

static void* add_often_in_library(void*) {
  for (int i = 0; i < 200; ++i)
    CALL("add_in_library")();
  return nullptr;
}

int main(int, char** words) {
  EXPECT_EQ(add(0), 11);
  Kept kept{};
#pragma omp target map(from : kept)
  kept.pointer = &counter;
  library = dlopen(words[1], RTLD_NOW);
  const auto add_through = reinterpret_cast<void (*)(Kept, int)>(dlsym(library, "add_through"));

  if (words[2][0] == 'v') {
    EXPECT_EQ(CALL("add_in_library")(), 111);
    counter = 5;
#pragma omp target update to(counter)
    EXPECT_EQ(add(0), 15);
    EXPECT_EQ(CALL("add_in_library")(), 115);
    dlclose(library);
#pragma omp target update from(counter)
    EXPECT_EQ(counter, 115);
    EXPECT_EQ(add(0), 125);
  } else if (words[2][0] == 'a') {
    add_through(kept, 0);
    EXPECT_EQ(CALL("add_in_library")(), 1111);
    EXPECT_EQ(CALL("set_and_read", int*)(&counter), 7);
    EXPECT_EQ(add(0), 17);
  } else if (words[2][0] == 't') {
    pthread_t other{};
    pthread_create(&other, nullptr, add_often_in_library, nullptr);
    for (int i = 0; i < 200; ++i)
      add(0);
    pthread_join(other, nullptr);
    EXPECT_EQ(add(0), 21 + 200 * 110);
  } else {
    add_through(kept, 1);
  }
}
#endif
