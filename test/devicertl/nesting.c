// Nested regions and tasks each have their own view of the thread and its control variables.
// RUN: %compile && %run %t

#include <omp.h>

#include "expect.h"

#pragma omp declare target
int failed_line;

static void require(int holds, int line) {
  if (!holds) {
#pragma omp atomic write
    failed_line = line;
  }
}
#define REQUIRE(condition) require(condition, __LINE__)

static void nest(int outer_threads) {
  const int me = omp_get_thread_num();
  REQUIRE(omp_get_level() == 1 && omp_get_num_threads() == outer_threads);
  omp_set_num_threads(me + 1);
  int sum = 0;
#pragma omp parallel reduction(+ : sum)
  {
    REQUIRE(omp_get_level() == 2 && omp_get_thread_num() == 0 && omp_get_num_threads() == 1);
    REQUIRE(omp_get_ancestor_thread_num(1) == me && omp_get_team_size(1) == outer_threads);
    REQUIRE(omp_get_active_level() == (outer_threads > 1) && omp_get_team_size(3) == -1);
    REQUIRE(omp_get_max_threads() == me + 1);
    omp_set_num_threads(500);
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 4; ++i) {
#pragma omp parallel for schedule(guided) reduction(+ : sum)
      for (int j = 0; j <= i; ++j)
        sum += omp_get_level();
    }
  }
  REQUIRE(sum == 30 && omp_get_thread_num() == me && omp_get_max_threads() == me + 1);
}

static void run_tasks(void) {
  int order = 0, parts = 0, sum = 0, last = 0, tasks = 0, is_first = 1;
#pragma omp task shared(order) depend(out : order) final(1)
  {
#pragma omp task shared(order) if (0)
    order = omp_in_final() && omp_in_explicit_task();
  }
#pragma omp task shared(order, parts) depend(in : order) untied
  {
    parts += order;
#pragma omp taskyield
    parts += 10;
  }
#pragma omp taskwait
  REQUIRE(parts == 11 && !omp_in_final() && !omp_in_explicit_task());

// clang 23 gives a task's private variables the wrong kind of pointer on AMD.
#if __clang_major__ != 23 || !defined(__AMDGPU__)
#pragma omp taskloop num_tasks(3) reduction(+ : sum, tasks) lastprivate(last) firstprivate(is_first)
  for (int i = 10; i > 0; --i)
    sum += last = i, tasks += is_first, is_first = 0;
  REQUIRE(sum == 55 && last == 1 && tasks == 3);
#endif
}
#pragma omp end declare target

int main(void) {
#pragma omp target parallel num_threads(40)
  {
    nest(40);
    run_tasks();
  }
#pragma omp target
  {
    REQUIRE(omp_get_level() == 0 && !omp_in_parallel());
    omp_set_num_threads(3);
    for (int round = 0; round < 2; ++round) {
#pragma omp parallel
      nest(3);
    }
#pragma omp parallel if (0)
    nest(1);
    run_tasks();
  }
  // The optimiser does not look for parallel regions in a taskloop.
#pragma omp target parallel num_threads(2)
#pragma omp taskloop
  for (int i = 0; i < 2; ++i) {
#pragma omp parallel
    REQUIRE(omp_get_level() == 2);
  }
#pragma omp target update from(failed_line)
  EXPECT_EQ(failed_line, 0);
}
