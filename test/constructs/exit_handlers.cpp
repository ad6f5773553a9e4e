// Regions work in static constructors, static destructors and exit handlers, and the exit status
// is kept.
// UNSUPPORTED: stock
// RUN: %compile && %run --status=7 %t | FileCheck %s
// CHECK:      constructor
// CHECK-NEXT: main
// CHECK-NEXT: late handler
// CHECK-NEXT: early handler
// CHECK-NEXT: destructor

#include <cstdlib>

#include "expect.h"

static void region(const char* when) {
  int value = 41, fell_back = 0;
#pragma omp target map(tofrom : value) map(to : fell_back)
  ++value, fell_back = 1;
  EXPECT_EQ(value, 42);
  EXPECT_EQ(fell_back, 0);
  puts(when);
}

static struct Offloader {
  Offloader() { region("constructor"); }
  ~Offloader() { region("destructor"); }
} offloader;

int main() {
  std::atexit([] { region("early handler"); });
  region("main");
  std::atexit([] { region("late handler"); });
  return 7;
}
