// A parallel region has the threads that were asked for, whatever their number, and they meet at
// barriers and reduce, in SPMD and generic kernels.
// RUN: %compile && %run %t

#include <omp.h>

#include "expect.h"

enum { kMost = 128 };

struct Outcome {
  int threads, sum, wrong, cells[kMost];
};

#pragma omp declare target
static void pass_round(struct Outcome* out) {
  const int me = omp_get_thread_num(), all = omp_get_num_threads();
  for (int round = 1; round <= 3; ++round) {
    out->cells[me] = round * me;
#pragma omp barrier
    if (out->cells[(me + 1) % all] != round * ((me + 1) % all)) {
#pragma omp atomic write
      out->wrong = 1;
    }
#pragma omp barrier
  }
#pragma omp single
  out->threads = all;
}
#pragma omp end declare target

static void expect_outcome(struct Outcome out, int threads) {
  EXPECT_EQ(out.threads, threads);
  EXPECT_EQ(out.sum, threads * (threads + 1) * 0.5);
  EXPECT_EQ(out.wrong, 0);
}

static struct Outcome in_spmd_kernel(int threads) {
  struct Outcome out = {0};
  int sum = 0;
#pragma omp target teams num_teams(1) thread_limit(kMost) map(out, sum)
#pragma omp parallel num_threads(threads) reduction(+ : sum)
  {
    pass_round(&out);
    sum += omp_get_thread_num() + 1;
  }
  out.sum = sum;
  return out;
}

// The optimiser cannot make a kernel SPMD that calls omp_set_num_threads.
static struct Outcome in_generic_kernel(int limit, int threads) {
  struct Outcome out = {0};
#pragma omp target teams num_teams(1) thread_limit(limit) map(out)
  {
    int sum = 0;
    omp_set_num_threads(threads);
#pragma omp parallel reduction(+ : sum)
    {
      pass_round(&out);
      sum += omp_get_thread_num() + 1;
    }
    out.sum = sum;
  }
  return out;
}

// A constant limit is that of the whole block, which then has no room for workers.
static struct Outcome with_one_warp(void) {
  struct Outcome out = {0};
#pragma omp target teams num_teams(1) thread_limit(32) map(out)
  {
    int sum = 0;
    omp_set_num_threads(32);
#pragma omp parallel reduction(+ : sum)
    {
      pass_round(&out);
      sum += omp_get_thread_num() + 1;
    }
    out.sum = sum;
  }
  return out;
}

static void reduce_over_teams(int teams, int threads) {
  long sum = 0;
  char most = 0;
  const int count = 3 * teams + 5;
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads) \
    reduction(+ : sum) reduction(max : most)
  for (int i = 0; i < count; ++i)
    sum += i, most = i % 100 > most ? i % 100 : most;
  EXPECT_EQ(sum, count * (count - 1) * 0.5);
  EXPECT_EQ(most, count > 100 ? 99 : count - 1);

  sum = 0;
#pragma omp target teams num_teams(teams) thread_limit(threads) reduction(+ : sum)
  sum += omp_get_team_num() + 1;
  EXPECT_EQ(sum, teams * (teams + 1) * 0.5);
}

int main(void) {
  const int counts[] = {1, 2, 5, 32, 33, 64, 65, 95};
  for (int i = 0; i < 8; ++i) {
    expect_outcome(in_spmd_kernel(counts[i]), counts[i]);
    expect_outcome(in_generic_kernel(96, counts[i]), counts[i]);
    expect_outcome(in_generic_kernel(counts[i], 1000), counts[i]);
    reduce_over_teams(counts[7 - i], counts[i]);
  }
  expect_outcome(in_spmd_kernel(1000), kMost);
  expect_outcome(with_one_warp(), 1);
  // More teams than the compiler's buffer has items.
  reduce_over_teams(2100, 2);
}
