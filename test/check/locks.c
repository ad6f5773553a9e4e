// RUN: %compile -gline-tables-only
// RUN: tenure check --strict -- %t
// RUN: %compile -gline-tables-only --check
// RUN: tenure check --strict -- %t
// RUN: not tenure check -- %t two-names 2>&1 | FileCheck %s --check-prefix=TWO
// RUN: not tenure check -- %t no-parallel 2>&1 | FileCheck %s --check-prefix=TEAMS
// RUN: not tenure check -- %t kept 2>&1 | FileCheck %s --check-prefix=KEPT

#include <omp.h>
#include <string.h>

enum { N = 200 };

static int one_name(void) {
  int count = 0;
#pragma omp target teams distribute parallel for num_teams(1) map(count)
  for (int i = 0; i < N; ++i) {
#pragma omp critical(both)
    count += 2;
#pragma omp critical(both)
    count -= 1;
  }
  return count;
}

// Each thread claims a flag of its own, which is no lock.
static int claims(void) {
  int flags[N] = {0}, owners[N], total = 0;
#pragma omp target parallel num_threads(64) map(flags, total) map(alloc : owners)
  {
#pragma omp for
    for (int i = 0; i < 2 * N; ++i)
      if (__sync_bool_compare_and_swap(&flags[i % N], 0, 1))
        owners[i % N] = 1;
#pragma omp for reduction(+ : total)
    for (int i = 0; i < N; ++i)
      total += owners[i];
  }
  return total;
}

static void two_names(void) {
  int count = 0;
#pragma omp target teams distribute parallel for num_teams(2) map(count)
  for (int i = 0; i < N; ++i) {
#pragma omp critical(up)
    count += 2;
#pragma omp critical(down)
    count -= 1;
  }
  // TWO: error: race: two {{threads|teams}} update count
}

static void kept(void) {
  omp_lock_t lock;
#pragma omp target parallel num_threads(128) map(alloc : lock)
  {
#pragma omp single
    omp_init_lock(&lock);
    omp_set_lock(&lock);
#pragma omp barrier
    omp_unset_lock(&lock);
  }
  // KEPT: error: barrier: a lock is never given back
}

static void no_parallel(void) {
  int count = 0;
#pragma omp target teams distribute num_teams(2) map(count)
  for (int i = 0; i < N; ++i) {
#pragma omp critical(up)
    count += 2;
#pragma omp critical(down)
    count -= 1;
  }
  // TEAMS: error: race: two teams update count, and a lock does not order teams
}

int main(int argc, char** argv) {
  if (strcmp(argv[argc - 1], "two-names") == 0)
    two_names();
  else if (strcmp(argv[argc - 1], "no-parallel") == 0)
    no_parallel();
  else if (strcmp(argv[argc - 1], "kept") == 0)
    kept();
  else
    return one_name() != N || claims() != N;
}
