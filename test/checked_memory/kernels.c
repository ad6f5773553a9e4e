// On the host device, --check stops a kernel at a wrong access or, where no guard could see a
// write, fails it afterwards.
// RUN: %cc -gline-tables-only %s -o %t
// RUN: %run %t none 2>&1 | count 0
// RUN: TENURE_CHECK_GUARD=start %run %t none 2>&1 | count 0
// RUN: not --crash %launch -- %t past-end 2>&1 | FileCheck %s --check-prefix=PAST
// RUN: not --crash %launch -- %t team 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TEAM --implicit-check-not=tenure:
// RUN: not --crash %launch -- %t write-before 2>&1 | FileCheck %s --check-prefix=WRITTEN
// RUN: TENURE_CHECK_GUARD=start not --crash %launch -- %t read-before 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BEFORE
// RUN: not %launch -- %t indirect 2>&1 | FileCheck %s --check-prefix=INDIRECT
// RUN: not --crash %launch -- %t unmapped 2>&1 | FileCheck %s --check-prefix=UNMAPPED
// RUN: not --crash %launch -- %t null 2>&1 | FileCheck %s --check-prefix=NULL
//
// The option is what turns it on, and a crash elsewhere is not explained away.
// RUN: TENURE_CHECK=0 %launch -- %t past-end 2>&1 | count 0
// RUN: TENURE_CHECK=0 not --crash %launch --check -- %t past-end 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PAST
// RUN: not --crash %launch -- %t host-crash 2>&1 | not grep tenure:

#include <omp.h>
#include <string.h>

enum { kCount = 100 };

// PAST: error: out of bounds: read at 0x{{[0-9a-f]+}}
// PAST-NEXT: in the target region in load at line [[#@LINE+13]] on host device 0, team 0, thread 0
// PAST-NEXT: at {{.*}}kernels.c:[[#@LINE+13]]
// PAST-NEXT: 0 bytes past the end of the allocation of 400 bytes at {{.*}} on host device 0
// PAST-NEXT: try: compare the index
// BEFORE: error: out of bounds: read at
// BEFORE: 4 bytes before the allocation of 400 bytes
// UNMAPPED: error: use after free: read at [[FREED:0x[0-9a-f]+]]
// UNMAPPED: the freed allocation of 400 bytes at [[FREED]]
// NULL: error: null pointer: read at 0x8
// NULL: try: map the data
static int load(const int* values, int index) {
  int result = 0;
  // The pointer reaches the device as it is.
#pragma omp target is_device_ptr(values) map(from : result)
  result = values[index];
  return result;
}

// WRITTEN: error: out of bounds: write at
// WRITTEN-NEXT: in the target region in fill at line [[#@LINE+7]] on host device 0
// WRITTEN-NEXT: 4 bytes before the allocation of 400 bytes
// TEAM: tenure: error: out of bounds: write at
// TEAM-NEXT: in the target region in fill at line [[#@LINE+4]] on host device 0, team 0, thread
// TEAM-NEXT: at {{.*}}kernels.c:[[#@LINE+5]]
// TEAM-NEXT: past the end of the allocation of 400 bytes
static void fill(int* values, int first, int end) {
#pragma omp target parallel for map(from : values[0 : kCount]) num_threads(4)
  for (int i = first; i < end; ++i)
    ((volatile int*)values)[i] = i;
}

struct List {
  int* values;
};

// INDIRECT: error: out of bounds: write at
// INDIRECT-NEXT: noticed as the memory was freed
static void store_through(struct List list, int index) {
#pragma omp target map(to : list)
  list.values[index] = 1;
}

int main(int argc, char** argv) {
  const char* mistake = argv[argc - 1];
  int values[kCount];
  fill(values, strcmp(mistake, "write-before") == 0 ? -1 : 0,
       strcmp(mistake, "team") == 0 ? 4 * kCount : kCount);

  int* on_device = values;
  int* stale = NULL;
#pragma omp target data map(to : values) use_device_ptr(on_device)
  {
    stale = on_device;
    load(on_device, strcmp(mistake, "past-end") == 0 ? kCount : kCount - 1);
    load(on_device, strcmp(mistake, "read-before") == 0 ? -1 : 0);
    load(strcmp(mistake, "null") == 0 ? NULL : on_device, 2);
    store_through((struct List){on_device}, strcmp(mistake, "indirect") == 0 ? -1 : 0);
  }

  // A pool would give this map the block that the last one had.
#pragma omp target data map(to : values)
  if (strcmp(mistake, "unmapped") == 0)
    load(stale, 0);

  if (strcmp(mistake, "host-crash") == 0)
    __builtin_memset((void*)(size_t)argc, 0, argc);
  return values[kCount - 1] != kCount - 1;
}
