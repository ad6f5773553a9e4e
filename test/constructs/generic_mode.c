// A team's main thread runs the sequential parts, and shares its variables with the workers.
// RUN: %compile && %run %t

#include <omp.h>

#include "expect.h"

enum { kTeams = 3, kThreads = 100, kItems = 200 };

int main(void) {
  int teams = 0, threads[kTeams] = {0}, sums[kTeams] = {0};
  // A variable, because from 18 clang takes a constant for the limit of the whole block.
  volatile int limit = kThreads;
#pragma omp target teams num_teams(kTeams) thread_limit(limit) map(tofrom : teams, threads, sums)
  {
    const int team = omp_get_team_num();
    int items[kItems];
    if (team == 0)
      teams = omp_get_num_teams();
#pragma omp parallel
    {
#pragma omp for
      for (int i = 0; i < kItems; ++i)
        items[i] = i + team;
      if (omp_get_thread_num() == 0)
        threads[team] = omp_get_num_threads();
    }
    for (int i = 0; i < kItems; ++i)
      sums[team] += items[i];
  }

  EXPECT(teams >= 1 && teams <= kTeams);
  for (int team = 0; team < teams; ++team) {
    EXPECT(threads[team] >= 1 && threads[team] <= kThreads);
    EXPECT_EQ(sums[team], kItems * (kItems - 1 + 2 * team) * 0.5);
  }
}
