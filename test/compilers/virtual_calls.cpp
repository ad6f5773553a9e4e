// A virtual call on an object from the host runs the device's function, on the device's variables.
// REQUIRES: clang-23-or-later
// RUN: %compile -Wno-openmp-mapping -fno-rtti -fno-exceptions && %run %t

#include "expect.h"

#pragma omp begin declare target
int extra = 0;

struct Shape {
  virtual int corners() const { return 0; }
};
struct Square : Shape {
  int corners() const override { return 4 + extra; }
};
#pragma omp end declare target

int main() {
  int corners = -1;
  Square square;
  Shape* shape = &square;
  extra = 100;
#pragma omp target map(to : square) map(from : corners)
  corners = shape->corners();
  EXPECT_EQ(corners, 4);
}
