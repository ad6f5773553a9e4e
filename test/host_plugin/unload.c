// Closing a library unmaps its image from each device at once, and a reload starts afresh there,
// also for `target update`. libomptarget 18 does not tell its plugins.
// UNSUPPORTED: clang-18 && plugin
// RUN: %cc -DLIBRARY -shared -fPIC %s -o %t.so
// RUN: cc %s -I%S/../constructs/Inputs -o %t && %run %t %t.so

#include <dlfcn.h>
#include <string.h>

#include "expect.h"

#ifdef LIBRARY
#pragma omp declare target
int total = 1;
#pragma omp end declare target

int add_on(int device, int amount) {
  total = amount;
#pragma omp target update to(total) device(device)
#pragma omp target device(device)
  total += 100;
#pragma omp target update from(total) device(device)
  return total;
}
#else
static int count_image_mappings(void) {
  int count = 0;
  char line[4096];
  FILE* maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps))
    count += strstr(line, "/memfd:tenure-image") != NULL;
  fclose(maps);
  return count;
}

int main(int argc, char** argv) {
  for (int cycle = 0; cycle < 5; ++cycle) {
    void* library = dlopen(argv[argc - 1], RTLD_NOW);
    int (*add_on)(int, int) = dlsym(library, "add_on");
    EXPECT_EQ(add_on(0, cycle), 100 + cycle);
    EXPECT_EQ(add_on(3, 2 * cycle), 100 + 2 * cycle);
    EXPECT(count_image_mappings() > 0);
    dlclose(library);
    EXPECT_EQ(count_image_mappings(), 0);
  }
}
#endif
