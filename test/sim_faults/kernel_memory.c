// Each wrong access stops the kernel, fails the run, and says where, what and what to try.
// RUN: %compile -gline-tables-only
// RUN: %run %t none
// RUN: not --crash %launch -- %t unmapped 2>&1 | FileCheck %s --check-prefix=UNMAPPED
// RUN: not --crash %launch -- %t member 2>&1 | FileCheck %s --check-prefix=MEMBER
// RUN: not --crash %launch -- %t past-end 2>&1 | FileCheck %s --check-prefix=PAST
// RUN: not --crash %launch -- %t before-start 2>&1 | FileCheck %s --check-prefix=BEFORE
// RUN: not --crash %launch -- %t freed 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: not --crash %launch -- %t other-device 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: not --crash %launch -- %t shared 2>&1 | FileCheck %s --check-prefix=SHARED

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { kCount = 100, kBytes = kCount * sizeof(int) };

// UNMAPPED: error: host memory: write of 4 bytes at 0x{{[0-9a-f]+}}
// UNMAPPED-NEXT: in the target region in store at line [[#@LINE+16]], team 0, thread 0, on GPU 0
// UNMAPPED-NEXT: at {{.*}}kernel_memory.c:[[#@LINE+16]]
// UNMAPPED: map(p[0:n])
// BEFORE: error: out of bounds: write of 4 bytes
// BEFORE: 4 bytes before the allocation of 400 bytes
// BEFORE-NEXT: try: compare the index
// FREED: error: use after free: write of 4 bytes at [[FREED:0x[0-9a-f]+]]
// FREED: the freed allocation of 400 bytes at [[FREED]]
// FREED-NEXT: try: keep the data
// OTHER: error: wrong device: write of 4 bytes
// OTHER-NEXT: on GPU 0
// OTHER: allocation of 400 bytes at 0x{{[0-9a-f]+}} on GPU 1
// OTHER-NEXT: try: use the same device

/// The pointer reaches the device as it is.
static void store(int* values, int index) {
#pragma omp target is_device_ptr(values)
  values[index] = 1;
}

struct List {
  int* values;
};

// MEMBER: error: host memory: read of 4 bytes
// MEMBER-NEXT: in the target region in first_of at line [[#@LINE+4]]
// MEMBER: map(s, s.p[0:n])
static int first_of(struct List list) {
  int first = 0;
#pragma omp target map(to : list) map(from : first)
  first = list.values[0];
  return first;
}

// PAST: error: out of bounds: write of 4 bytes
// PAST-NEXT: in the target region in fill at line [[#@LINE+4]], team 1, thread 36, on GPU 0
// PAST-NEXT: at {{.*}}kernel_memory.c:[[#@LINE+6]]
// PAST-NEXT: 0 bytes past the end of the allocation of 400 bytes
static void fill(int* values, int count) {
#pragma omp target teams distribute parallel for map(from : values[0 : kCount]) num_teams(2) \
    thread_limit(64) dist_schedule(static, 64)
  for (int i = 0; i < count; ++i)
    values[i] = i;
}

// SHARED: error: out of bounds: write of 4 bytes at {{.*}} in shared memory
// SHARED-NEXT: in the target region in use_scratch at line [[#@LINE+2]]
static void use_scratch(int index) {
#pragma omp target
  {
    // Address space 3 is shared memory on both GPUs.
    static volatile int __attribute__((address_space(3), loader_uninitialized)) scratch[16];
    scratch[index] = 1;
  }
}

int main(int argc, char** argv) {
  const char* mistake = argv[argc - 1];
  int* const on_host = calloc(kCount, sizeof(int));
  int* const on_device = omp_target_alloc(kBytes, 0);
  int* const elsewhere = omp_target_alloc(kBytes, 1);

  store(strcmp(mistake, "unmapped") == 0 ? on_host : on_device, 0);
  store(strcmp(mistake, "other-device") == 0 ? elsewhere : on_device, kCount - 1);
  store(on_device, strcmp(mistake, "before-start") == 0 ? -1 : 0);
  first_of((struct List){strcmp(mistake, "member") == 0 ? on_host : on_device});
  fill(on_host, strcmp(mistake, "past-end") == 0 ? kCount + 1 : kCount);
  use_scratch(strcmp(mistake, "shared") == 0 ? 12000 : 15);

  omp_target_free(elsewhere, 1);
  omp_target_free(on_device, 0);
  if (strcmp(mistake, "freed") == 0)
    store(on_device, 0);
  free(on_host);
}
