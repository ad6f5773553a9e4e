// A clause wins over a setting, a dynamic schedule ends, and a bare kernel has three dimensions.
// REQUIRES: gpu && clang-19-or-later
// RUN: %compile -fopenmp-extensions
// RUN: env OMP_NUM_TEAMS=2 OMP_TEAMS_THREAD_LIMIT=3 %run %t

#include <omp.h>
#include <ompx.h>

#include "expect.h"

static void follow_clauses_then_settings(void) {
  int teams = 0;
  int threads = 0;
#pragma omp target teams distribute parallel for num_teams(6) thread_limit(8) map(teams, threads)
  for (int i = 0; i < 99; ++i)
    if (i == 0)
      teams = omp_get_num_teams(), threads = omp_get_num_threads();
  EXPECT_EQ(teams, 6);
  EXPECT_EQ(threads, 8);
#pragma omp target teams distribute parallel for map(teams, threads)
  for (int i = 0; i < 99; ++i)
    if (i == 0)
      teams = omp_get_num_teams(), threads = omp_get_num_threads();
  EXPECT_EQ(teams, 2);
  EXPECT_EQ(threads, 3);
}

// The device runtime's first thread allocates for the team, and counts on that being slow.
static void schedule_dynamically(void) {
  int total = 0;
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(128) \
    schedule(dynamic, 3) reduction(+ : total)
  for (int i = 0; i < 100; ++i)
    total += i;
  EXPECT_EQ(total, 4950);
}

#if __clang_major__ >= 20
static void visit_a_bare_grid(void) {
  int cells[12][16] = {0};
#pragma omp target teams ompx_bare num_teams(2, 3, 2) thread_limit(4, 2, 2) map(cells)
  {
    const int block = (ompx_block_id_z() * 3 + ompx_block_id_y()) * 2 + ompx_block_id_x();
    ++cells[block][(ompx_thread_id_z() * 2 + ompx_thread_id_y()) * 4 + ompx_thread_id_x()];
  }
  for (int block = 0; block < 12; ++block)
    for (int thread = 0; thread < 16; ++thread)
      EXPECT_EQ(cells[block][thread], 1);
}
#endif

int main(void) {
  follow_clauses_then_settings();
  schedule_dynamically();
#if __clang_major__ >= 20
  visit_a_bare_grid();
#endif
}
