// Every schedule runs each iteration once, in chunks of the size asked for, and finds the last.
// RUN: %compile && %run %t

#include <omp.h>
#include <string.h>

#include "expect.h"

enum { kThreads = 70, kMost = 300 };

struct Log {
  int runs[kMost], thread[kMost], order[kMost], count, last;
};

#pragma omp declare target
static void note(struct Log* log, long i) {
  ++log->runs[i];
  log->thread[i] = omp_get_thread_num();
}

// The constructs are orphaned, so the same code serves a whole team and a thread by itself.
static void run_loop(struct Log* log, int way, int n) {
  static int last;
  switch (way) {
    case 0:
#pragma omp for schedule(static) lastprivate(last)
      for (unsigned long i = 0; i < n; ++i)
        note(log, last = (int)i);
      break;
    case 1:
#pragma omp for schedule(static, 3) lastprivate(last)
      for (int i = 0; i < n; ++i)
        note(log, last = i);
      break;
    case 2:
#pragma omp for schedule(static, 1 << 30) lastprivate(last)
      for (int i = 0; i < n; ++i)
        note(log, last = i);
      break;
    case 3:
#pragma omp for schedule(dynamic, 3) nowait
      for (int i = 0; i < n / 6 * 3; ++i)
        note(log, i);
#pragma omp for schedule(monotonic : dynamic, 3) lastprivate(last)
      for (long i = n / 6 * 3L; i < n; ++i)
        note(log, last = (int)i);
      break;
    case 4:
#pragma omp for schedule(guided, 2) lastprivate(last)
      for (unsigned i = 0; i < n; ++i)
        note(log, last = (int)i);
      break;
    case 5: omp_set_schedule(omp_sched_static, 3);
#pragma omp for schedule(runtime) lastprivate(last)
      for (int i = 0; i < n; ++i)
        note(log, last = i);
      break;
    default:
#pragma omp for schedule(static, 3) ordered lastprivate(last)
      for (int i = 0; i < n; ++i) {
        note(log, last = i);
#pragma omp ordered
        log->order[log->count++] = i;
      }
  }
#pragma omp masked
  log->last = last;
}
#pragma omp end declare target

static void try_loop(int way, int n, int threads) {
  struct Log log;
  memset(&log, 0, sizeof log);
#pragma omp target teams num_teams(1) thread_limit(96 + 0 * n) map(log)
  if (threads == 0) {
    run_loop(&log, way, n);
  } else {
#pragma omp parallel num_threads(threads)
    run_loop(&log, way, n);
  }
  for (int i = 0; i < kMost; ++i)
    EXPECT_EQ(log.runs[i], i < n);
  EXPECT_EQ(log.last, n - 1);
  for (int i = 0; i < n; ++i) {
    if (way == 1 || way >= 5)
      EXPECT_EQ(log.thread[i], threads != 0 ? i / 3 % threads : 0);
    if (way == 3)
      EXPECT_EQ(log.thread[i], log.thread[i - i % 3]);
    if (way == 6)
      EXPECT_EQ(log.order[i], i);
  }
}

static void distribute(void) {
  int team[kMost], sections = 0;
#pragma omp target teams distribute parallel for num_teams(4) dist_schedule(static, 7) \
    schedule(dynamic) map(from : team)
  for (int i = 0; i < kMost; ++i)
    team[i] = omp_get_team_num();
  for (int i = 0; i < kMost; ++i)
    EXPECT_EQ(team[i], i / 7 % 4);

#pragma omp target parallel num_threads(2) reduction(+ : sections)
#pragma omp sections
  {
    sections += 1;
#pragma omp section
    sections += 10;
#pragma omp section
    sections += 100;
  }
  EXPECT_EQ(sections, 111);
}

int main(void) {
  for (int way = 0; way <= 6; ++way) {
    try_loop(way, 1, kThreads);
    try_loop(way, 251, kThreads);
    try_loop(way, 40, 3);
    try_loop(way, 40, 0);
  }
  distribute();
}
