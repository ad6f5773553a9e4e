// Critical sections and locks exclude every thread of a warp, also where those run in lockstep.
// There is no linker for clang 23's bitcode here, and on AMD waiting for a lock needs one.
// UNSUPPORTED: amd && clang-23
// RUN: %compile && %run %t
// RUN: %compile -DWITH_BARRIERS && %run %t > %t.log 2>&1
// RUN: %if amd && runtime %{ grep -c "has fewer threads" %t.log | grep -x 1 %} %else %{ true %}

#include <omp.h>

#include "expect.h"

enum { kThreads = 80, kCount = 300 };

#pragma omp declare target
omp_lock_t lock;
omp_nest_lock_t nest_lock;

static void add(int* total, int* nested) {
  omp_set_lock(&lock);
  *total += !omp_test_lock(&lock);
  omp_unset_lock(&lock);
  omp_set_nest_lock(&nest_lock);
  omp_set_nest_lock(&nest_lock);
  *nested += omp_test_nest_lock(&nest_lock);
  for (int i = 0; i < 3; ++i)
    omp_unset_nest_lock(&nest_lock);
}
#pragma omp end declare target

static void use_critical_sections(void) {
  int total = 0, threads = 0;
#pragma omp target map(total)
  for (int i = 0; i < 2; ++i) {
#pragma omp critical
    ++total;
  }
#pragma omp target parallel num_threads(kThreads) map(total, threads)
  {
#pragma omp critical(outer)
#pragma omp critical(inner)
    total += 2, threads = omp_get_num_threads();
  }
  EXPECT_EQ(total, 2 + 2 * threads);
}

int main(void) {
  use_critical_sections();
  int total = 0, nested = 0, threads = 0;
#pragma omp target
  {
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest_lock);
  }
#pragma omp target teams distribute parallel for num_teams(1) map(total, nested)
  for (int i = 0; i < kCount; ++i)
    add(&total, &nested);
  EXPECT_EQ(total, kCount);
  EXPECT_EQ(nested, 3 * kCount);

#ifdef WITH_BARRIERS
  // On AMD's GPUs such a program has a thread for each warp.
  double sum = 0;
#pragma omp target teams num_teams(1) map(total, nested, threads) reduction(+ : sum)
  {
    total = 0;
#pragma omp parallel reduction(+ : sum) num_threads(kThreads)
    {
#pragma omp for schedule(dynamic)
      for (int i = 0; i < kCount; ++i)
        add(&total, &nested);
      sum += total;
#pragma omp single
      threads = omp_get_num_threads();
    }
  }
  EXPECT(threads > 1);
  EXPECT_EQ(sum, threads * kCount);
#else
#pragma omp target map(total, nested, threads)
  {
    total = 0;
    omp_set_num_threads(kThreads);
#pragma omp parallel
    add(&total, &nested);
  }
#pragma omp target parallel num_threads(kThreads) map(total, nested, threads)
  add(&total, &nested);
  EXPECT_EQ(total, 2 * kThreads);
#endif
}
