// Offloading code with a device object, and a host object whose destructor runs a region.
// NAME is its entry function.

#include <omp.h>

#include "expect.h"

#ifndef NAME
#define NAME first
#endif
#define TEXT_OF(name) #name
#define TEXT(name) TEXT_OF(name)
#define SPACE_OF(name) name##_space
#define EXPANDED_SPACE_OF(name) SPACE_OF(name)
#define SPACE EXPANDED_SPACE_OF(NAME)

namespace SPACE {

#pragma omp declare target
struct DeviceObject {
  DeviceObject() { regions = 0; }
  ~DeviceObject() {
    if (regions != 0)  // only the device's copy sees any
      printf("%s: device destructor after %d regions\n", TEXT(NAME), regions);
  }
  volatile int regions;
};
DeviceObject object;
#pragma omp end declare target

static void region() {
  int value = 41;
#pragma omp target map(tofrom : value)
  {
    ++value;
    object.regions = object.regions + 1;
  }
  EXPECT_EQ(value, 42);
}

static struct HostObject {
  ~HostObject() { region(); }
} host_object;

}  // namespace SPACE

extern "C" void NAME() {
  SPACE::region();
  // Left for teardown, with its event.
  static int forgotten[4];
#pragma omp target enter data map(to : forgotten)
}
