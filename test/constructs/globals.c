// Each device has its own copy of a global, and knows its own number.
// RUN: %compile && %run %t

#include <omp.h>

#include "expect.h"

#pragma omp declare target
int counter = 10;
double table[3] = {1, 2, 3};
#pragma omp end declare target

int linked = 5;
#pragma omp declare target link(linked)

int main(void) {
  const int devices = omp_get_num_devices();
  EXPECT(devices >= 2);
  for (int device = 0; device < devices; ++device) {
    int number = -1, is_initial = 1;
#pragma omp target device(device) map(from : number, is_initial) map(tofrom : linked)
    {
      number = device;
      // The GPU runtimes of clang 14 lack the function.
#if __clang_major__ > 14 || !(defined(__NVPTX__) || defined(__AMDGCN__))
      number = omp_get_device_num();
#endif
      is_initial = omp_is_initial_device();
      counter += device + (int)table[2];
      linked += 2;
    }
    EXPECT_EQ(number, device);
    EXPECT_EQ(is_initial, 0);
  }
  EXPECT_EQ(counter, 10);
  EXPECT_EQ(linked, 5 + 2 * devices);

  for (int device = 0; device < devices; ++device) {
#pragma omp target update from(counter) device(device)
    EXPECT_EQ(counter, 13 + device);
  }
}
