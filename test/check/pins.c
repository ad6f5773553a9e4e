// A checking build is optimised, yet it has the accesses and the mistakes of its source, and no
// others. The usual optimiser would remove each of these, or add one.
// REQUIRES: clang-22
// RUN: %compile -O2 --check
// RUN: tenure check --strict -- %t correct

// RUN: not tenure check -- %t unused_load 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: not tenure check -- %t unused_member 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: not tenure check -- %t never_read 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: not tenure check -- %t restricted 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: error: race:

// RUN: tenure check -- %t same_value 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: warning: race: several threads store the same value in a[0]

// RUN: not tenure check -- %t null 2>&1 | FileCheck %s --check-prefix=NULL
// NULL: error: {{.*}}null

// RUN: not tenure check -- %t unset_local 2>&1 | FileCheck %s --check-prefix=UNSET
// RUN: not tenure check -- %t unset_private 2>&1 | FileCheck %s --check-prefix=PRIVATE
// RUN: not tenure check -- %t unset_sum 2>&1 | FileCheck %s --check-prefix=SUM
// RUN: not tenure check -- %t unset_element 2>&1 | FileCheck %s --check-prefix=ELEMENT
// RUN: not tenure check -- %t past_local 2>&1 | FileCheck %s --check-prefix=PAST
// RUN: not tenure check -- %t before_local 2>&1 | FileCheck %s --check-prefix=BEFORE

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { N = 256 };

struct Pair {
  int used, unused;
};

static int a[N + 1];
static struct Pair pairs[N + 1];

#pragma omp begin declare target
static void add_twice(int* restrict to, const int* restrict from) {
  const int before = *from;
  *to += 2;
  (void)before;
}

static void set_if(double* value, int is_wanted) {
  if (is_wanted)
    *value = 1;
}
#pragma omp end declare target

static void unused_load(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i) {
    const int next = a[i + 1];
    a[i] = i;
  }
}

static void unused_member(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i) {
    const struct Pair next = pairs[i + 1];
    pairs[i].unused = next.used;
  }
}

static void same_value(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i)
    a[0] = a[0] + 0;
}

static void never_read(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i) {
    static int last;
    last = i;
  }
}

static void restricted(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i)
    add_twice(&a[i], &a[i + 1]);
}

static void null(void) {
#pragma omp target
  {
    int* nowhere = NULL;
    *nowhere = 1;
  }
}

#pragma omp declare target
static int twice(int is_set, int is_used) {
  double value;
  set_if(&value, is_set);
  // UNSET: error: uninitialized: a local variable is used, but nothing has written it
  // UNSET: pins.c:[[#@LINE+1]]
  return is_used ? (int)(value * 2) : 0;
}
#pragma omp end declare target

static void unset_local(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i)
    a[i] = twice(i % 2, 1);
}

static void unset_private(void) {
  int factor = 2;
#pragma omp target teams distribute parallel for private(factor)
  for (int i = 0; i < N; ++i)
    // PRIVATE: error: uninitialized: a local variable is used, but nothing has written it
    // PRIVATE: pins.c:[[#@LINE+1]]
    a[i] = factor * i;
}

static void unset_sum(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i) {
    float sum;
    for (int k = 0; k < i; ++k)
      // SUM: error: uninitialized: a local variable is used, but nothing has written it
      // SUM: pins.c:[[#@LINE+1]]
      sum += (float)k;
    a[i] = i > 0 ? (int)sum : 0;
  }
}

static void unset_element(void) {
  double weights[2][3];
#pragma omp target teams distribute parallel for private(weights)
  for (int i = 0; i < N; ++i) {
    weights[0][0] = weights[0][1] = i;
    // ELEMENT: error: uninitialized: a local variable is used, but nothing has written it
    // ELEMENT: pins.c:[[#@LINE+1]]
    a[i] = (int)(weights[0][i % 3] * 2);
  }
}

#pragma omp declare target
static void fill(double* values, int last) {
  for (int k = 0; k <= last; ++k)
    // PAST: error: out-of-bounds: a local variable of 32 bytes is accessed at offset 32
    // PAST: pins.c:[[#@LINE+1]]
    values[k] = k;
}
#pragma omp end declare target

static void past_local(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i) {
    double stencil[4];
    fill(stencil, 4);
    a[i] = (int)stencil[0];
  }
}

static void before_local(void) {
  int weights[3];
#pragma omp target teams distribute parallel for private(weights)
  for (int i = 0; i < N; ++i) {
    weights[0] = weights[1] = weights[2] = i;
    // BEFORE: error: out-of-bounds: a local variable of 12 bytes is accessed at offset -4
    // BEFORE: pins.c:[[#@LINE+1]]
    a[i] = weights[i % 3 - 1];
  }
}

// Only the tests keep these threads from one another's elements, and from values that are unset.
static void correct(void) {
  double values[N];
  char letters[N];
#pragma omp target data map(alloc : values, letters)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i) {
      if (i % 2 == 0)
        values[i] = i;
      a[i] = twice(i % 2, a[N] == 0 && i % 2 != 0) + (i == 7 ? pairs[7].used++ : 0);
    }
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i) {
      const double value = values[i];
      const char letter = letters[i];
      if (a[i] == 0)
        pairs[i].used = (int)(value * 2) + (a[N] != 0 ? letter : 0);
      int half;
      if (i % 2 == 0)
        half = i / 2;
      pairs[i].unused = a[i] == 0 ? half * 3 : 0;
      // Its low half is the word that stands for unset bytes.
      const volatile double lookalike = 0x1.000007FF5A5A5p0;
      pairs[i].unused += (int)(lookalike * i);
    }
  }
  int constant = 23;
#pragma omp target uses_allocators(omp_const_mem_alloc) allocate(omp_const_mem_alloc : constant) \
    firstprivate(constant)
  a[N] = constant;
  if (a[N] != 23 || a[1] != 2 || pairs[4].used != 8)
    abort();
}

int main(int argc, char** argv) {
#define CASE(name)                 \
  if (strcmp(argv[1], #name) == 0) \
    return name(), 0;
  CASE(correct)
  CASE(unused_load)
  CASE(unused_member)
  CASE(same_value)
  CASE(never_read)
  CASE(restricted)
  CASE(null)
  CASE(unset_local)
  CASE(unset_private)
  CASE(unset_sum)
  CASE(unset_element)
  CASE(past_local)
  CASE(before_local)
  return 2;
}
