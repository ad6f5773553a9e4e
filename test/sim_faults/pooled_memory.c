// The pool hides no mistake, and takes no correct free for one.
// RUN: %compile
// RUN: %run %t none 2>&1 | count 0
// RUN: not --crash %launch -- %t reused-by-map 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: not --crash %launch -- %t reused-by-alloc 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: not %launch -- %t copy 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: not %if runtime %{ --crash %} %launch -- %t free-again 2>&1 \
// RUN:   | FileCheck %s --check-prefix=AGAIN --implicit-check-not="double free"
// RUN: not %if runtime %{ --crash %} %launch -- %t free-inside 2>&1 \
// RUN:   | FileCheck %s --check-prefix=INSIDE

// FREED: error: use after free: write
// FREED: the freed allocation of 400 bytes
// COPY: error: use after free: copy of 400 bytes from
// AGAIN: error: double free:
// INSIDE: error: invalid free:
// INSIDE: 4 bytes into the allocation of 400 bytes

#include <omp.h>
#include <string.h>

enum { kCount = 100, kBytes = kCount * sizeof(int) };

int main(int argc, char** argv) {
  const char* mistake = argv[argc - 1];
  int values[kCount] = {0};
  int* const freed = omp_target_alloc(kBytes, 0);
  omp_target_free(freed, 0);

  // Each of these asks for a block of the size that has just come free.
  int* const target = strcmp(mistake, "reused-by-map") == 0 ? freed : NULL;
#pragma omp target map(values) is_device_ptr(target)
  (target ? target : values)[0] = 1;
  int* const live = omp_target_alloc(kBytes, 0);
  int* const written = strcmp(mistake, "reused-by-alloc") == 0 ? freed : live;
#pragma omp target is_device_ptr(written)
  written[0] = 1;

  if (strcmp(mistake, "copy") == 0)
    omp_target_memcpy(values, freed, kBytes, 0, 0, omp_get_initial_device(), 0);
  if (strcmp(mistake, "free-again") == 0)
    omp_target_free(freed, 0);
  omp_target_free(strcmp(mistake, "free-inside") == 0 ? live + 1 : live, 0);

  // Naming another device is what omp_free does when the default has changed.
  omp_target_free(omp_target_alloc(kBytes, 1), 0);
}
