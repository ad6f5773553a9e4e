// Failures name the variables and the lines, and so does the list of what was left.
// RUN: %compile -gline-tables-only -fopenmp-version=51
// A sanitizer stops the copy from a null pointer before it can fault.
// UNSUPPORTED: sanitized
//
// RUN: not --crash %launch -- %t overlap 2>&1 | FileCheck %s --check-prefix=OVERLAP
// RUN: not --crash %launch -- %t present 2>&1 | FileCheck %s --check-prefix=PRESENT
// RUN: not --crash %launch -- %t device 2>&1 | FileCheck %s --check-prefix=DEVICE
// RUN: not --crash %launch -- %t huge 2>&1 | FileCheck %s --check-prefix=HUGE
// RUN: not --crash %launch -- %t negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: not --crash %launch -- %t negative-update 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: not --crash %launch -- %t negative-exit 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: not --crash %launch -- %t null 2>&1 | FileCheck %s --check-prefix=NULL
// RUN: not --crash %launch -- %t overlong 2>&1 | FileCheck %s --check-prefix=OVERLONG
// RUN: env TENURE_LEAKS=1 %run --leftovers %t leak 2>&1 | FileCheck %s --check-prefix=LEAK
// RUN: env LIBOMPTARGET_INFO=111 %run --leftovers %t leak 2>&1 | FileCheck %s --check-prefix=INFO

#include <string.h>
#include <sys/mman.h>

int main(int count, char** words) {
  static double values[1000];
  double* p = values;
  const long length = strcmp(words[1], "huge") == 0 ? 1L << 43 : -count;

  // LEAK: allocation of 800 bytes on device 0{{.*}}values[0:100]{{.*}}messages.c:[[@LINE+5]]
  // INFO: Entering OpenMP data region at {{.*}}messages.c:[[@LINE+4]] with 1 arguments:
  // INFO-NEXT: to(values[0:100])[800]
  // INFO-NEXT: Creating new map entry with {{.*}} Size=800, Name=values[0:100]
  // INFO-NEXT: Copying data from host to device, {{.*}} Size=800, Name=values[0:100]
#pragma omp target enter data map(to : values[0 : 100])

  if (strcmp(words[1], "overlap") == 0) {
    // OVERLAP: error: the target region at {{.*}}messages.c:[[@LINE+3]] failed on device 0:
    // OVERLAP-SAME: 'p[50:100]' (800 bytes at {{.*}}) overlaps 'values[0:100]' (800 bytes at
    // OVERLAP-SAME: which was mapped at {{.*}}messages.c:[[@LINE-5]]
#pragma omp target map(p[50 : 100])
    p[50] = 1;
  } else if (strcmp(words[1], "present") == 0) {
    // PRESENT: target update at {{.*}}:[[@LINE+1]] {{.*}} 'p[100:1]' {{.*}} 'present' modifier
#pragma omp target update to(present : p[100 : 1])
  } else if (strcmp(words[1], "device") == 0) {
    // DEVICE: messages.c:[[@LINE+1]] asks for device 99, but the devices are 0 to
#pragma omp target update to(p[0 : 1]) device(99)
  } else if (strcmp(words[1], "negative-update") == 0) {
#pragma omp target update to(p[0 : length])
  } else if (strcmp(words[1], "negative-exit") == 0) {
#pragma omp target exit data map(from : p[0 : length])
  } else if (strcmp(words[1], "null") == 0) {
    p = NULL;
    // NULL: target region at {{.*}}:[[@LINE+1]] cannot copy 'p[0:10]' {{.*}} the pointer is null
#pragma omp target map(to : p[0 : 10])
    p[0] = 1;
  } else if (strcmp(words[1], "overlong") == 0) {
    p = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(p + 512, (1 << 20) - 4096, PROT_NONE);
    // OVERLONG: target region at {{.*}}:[[@LINE+1]] cannot copy 'p[0:9000]' {{.*}} missing or protected
#pragma omp target map(from : p[0 : 9000])
    p[0] = 1;
  } else if (strcmp(words[1], "leak") != 0) {
#pragma omp target exit data map(delete : values[0 : 100])
    // HUGE: cannot map 'p[0:length]' (70368744177664 bytes
    // NEGATIVE: 'p[0:length]' {{.*}} has a negative length
#pragma omp target enter data map(alloc : p[0 : length])
  }

  // INFO: Mapping exists {{.*}} DynRefCount=2
  // INFO: OpenMP Host-Device pointer mappings after the target region
  // INFO: 800 1 0 values[0:100] at {{.*}}messages.c
#pragma omp target
  p[0] = 1;
}
