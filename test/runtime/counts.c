// Reference counts, and the modifiers that bend them.
// RUN: %compile -fopenmp-version=51 -fopenmp-extensions && %run %t

#include <omp.h>

#include "expect.h"

#define PRESENT(address) omp_target_is_present(address, omp_get_default_device())

static int on_device(int* address) {
  int value = -1;
#pragma omp target map(from : value) map(present, alloc : address[0 : 1])
  value = *address;
  return value;
}

static void only_the_outermost_map_copies(void) {
  int x = 1;
#pragma omp target data map(tofrom : x)
  {
    x = 2;
#pragma omp target map(tofrom : x)
    x += 10;
    EXPECT(x == 2);
  }
  EXPECT(x == 11 && !PRESENT(&x));
}

static void always_copies(void) {
  int x = 1;
#pragma omp target data map(to : x)
  {
    x = 2;
#pragma omp target map(always, tofrom : x)
    x += 10;
    EXPECT(x == 12);
  }
}

static void release_and_delete(void) {
  int x = 1;
  for (int count = 0; count < 3; ++count) {
#pragma omp target enter data map(to : x)
    ++x;
  }
#pragma omp target exit data map(from : x)
  EXPECT(x == 4 && on_device(&x) == 1);
#pragma omp target exit data map(delete : x)
  EXPECT(!PRESENT(&x));
#pragma omp target exit data map(from : x)
  EXPECT(x == 4);
}

static void hold_outlasts_delete(void) {
  int x = 1;
#pragma omp target data map(ompx_hold, tofrom : x)
  {
#pragma omp target exit data map(delete : x)
    x = 2;
    EXPECT(on_device(&x) == 1);
  }
  EXPECT(x == 1 && !PRESENT(&x));
}

static void sections(void) {
  static int a[20000];
  int* base = a;
  a[15000] = 3;
#pragma omp target data map(tofrom : base[10000 : 9000])
  {
    EXPECT(!PRESENT(&a[9999]) && PRESENT(&a[18999]) && !PRESENT(&a[19000]));
    // The pointer lies before the section, and the array is mapped only in part.
#pragma omp target
    base[15000] += 1;
#pragma omp target
    a[15000] *= 2;
    EXPECT(a[15000] == 3);
#pragma omp target update from(base[15000 : 1])
    EXPECT(a[15000] == 8);
  }
}

static void firstprivate_stays_apart(void) {
  char tag[3] = {1, 2, 3};
  double small[2] = {4, 5};
  int large[1000] = {[999] = 6};
  int sum = 0;
#pragma omp target firstprivate(tag, small, large) map(from : sum)
  {
    sum = tag[2] + (int)small[1] + large[999];
    tag[2] = 0, small[1] = 0, large[999] = 0;
  }
  EXPECT(sum == 14 && tag[2] == 3 && small[1] == 5 && large[999] == 6);
}

static void device_addresses(void) {
  int a[4] = {1, 2, 3, 4};
  int* p = a;
  int* const host = a;
  int last = 0;
#pragma omp target data map(to : a)
  {
#pragma omp target data use_device_ptr(p)
    {
      EXPECT(p != host);
#pragma omp target is_device_ptr(p)
      p[3] = 40;
    }
#pragma omp target data use_device_addr(a)
    omp_target_memcpy(&last, a, sizeof last, 0, 3 * sizeof(int), omp_get_initial_device(),
                      omp_get_default_device());
  }
  EXPECT(last == 40 && a[3] == 4);
}

static void tasks_follow_their_dependences(void) {
  int x = 1;
#pragma omp target enter data map(to : x) nowait depend(out : x)
#pragma omp target map(alloc : x) nowait depend(inout : x)
  x += 2;
#pragma omp target map(alloc : x) nowait depend(inout : x)
  x *= 5;
#pragma omp target exit data map(from : x) nowait depend(inout : x)
#pragma omp taskwait
  EXPECT(x == 15);
}

int main(void) {
  only_the_outermost_map_copies();
  always_copies();
  release_and_delete();
  hold_outlasts_delete();
  sections();
  firstprivate_stays_apart();
  device_addresses();
  tasks_follow_their_dependences();
}
