// Correct programs that look suspicious get no finding, not even a warning.
// RUN: %compile -gline-tables-only
// RUN: tenure check --strict -- %t 2>&1 | FileCheck %s
// RUN: %compile -gline-tables-only --check
// RUN: tenure check --strict -- %t 2>&1 | FileCheck %s --implicit-check-not=excused --implicit-check-not=missed

// CHECK-NOT: {{error|warning}}:
// CHECK: checked {{[0-9]+}} kernels: no errors, no warnings

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 256 };

#define EXPECT(condition) \
  if (!(condition))       \
  exit(fprintf(stderr, "error: line %d\n", __LINE__))

struct Padded {
  char tag;
  double weight;
  int index;
  unsigned flag : 1;
};

static void padding_and_scratch(void) {
  struct Padded made[N], copied[N];
  double scratch[2 * N], sums[N];
#pragma omp target data map(alloc : made, scratch) map(from : copied, sums)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i) {
      made[i].tag = 'x';
      made[i].weight = scratch[i] = i;
      made[i].index = i;
      made[i].flag = 1;
    }
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i) {
      const struct Padded one = made[N - 1 - i];
      copied[i] = one;
      sums[i] = one.weight + scratch[i];
    }
  }
  EXPECT(copied[0].index == N - 1 && sums[7] == N - 1);
}

static void neighbouring_bytes(void) {
  char letters[N];
  short counts[N];
#pragma omp target teams distribute parallel for map(from : letters, counts)
  for (int i = 0; i < N; ++i) {
    letters[i] = 'a' + i % 26;
    counts[i] = i;
  }
  EXPECT(letters[27] == 'b' && counts[9] == 9);
}

static void atomics(void) {
  int any = 0, last = 0, seen[N];
  float product = 1;
#pragma omp target teams distribute parallel for num_teams(4) map(any, last, product) \
    map(from : seen)
  for (int i = 0; i < N; ++i) {
#pragma omp atomic write
    last = i;
#pragma omp atomic read
    seen[i] = last;
#pragma omp atomic
    any |= i;
#pragma omp atomic
    product *= i < 3 ? 2 : 1;
  }
  EXPECT(any == N - 1 && product == 8);
}

// The last team to finish adds up what all have left.
static void fenced_counter(void) {
  int parts[8], finished = 0, total = 0;
#pragma omp target teams num_teams(8) map(alloc : parts) map(finished, total)
  {
    parts[omp_get_team_num()] = 1;
#pragma omp parallel num_threads(1)
    {
      int before;
#pragma omp atomic capture acq_rel
      before = finished++;
      for (int team = 0; before == omp_get_num_teams() - 1 && team <= before; ++team)
        total += parts[team];
    }
  }
  EXPECT(total == finished);
}

static void flag_between_warps(void) {
  int message, is_ready = 0, received = 0;
#pragma omp target parallel num_threads(128) map(alloc : message) map(is_ready, received)
  {
    if (omp_get_thread_num() == omp_get_num_threads() - 1) {
      message = 42;
#pragma omp flush
#pragma omp atomic write
      is_ready = 1;
    }
    if (omp_get_thread_num() == 0) {
      for (int now = 0; !now;) {
#pragma omp atomic read
        now = is_ready;
      }
#pragma omp flush
      received = message;
    }
  }
  EXPECT(received == 42);
}

// Only some of LLVM's device runtimes have a `critical` that links, so this lock is our own.
static void mutual_exclusion(void) {
  int count = 0, lock = 0;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(128) map(lock, count)
  for (int i = 0; i < 2 * N; ++i) {
    if (i % 64 != 0)
      continue;
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE) != 0) {
    }
    ++count;
    __atomic_exchange_n(&lock, 0, __ATOMIC_RELEASE);
  }
  EXPECT(count == 8);
}

// The team's first thread runs alone at times, so the others wait in a state machine.
static void generic_mode(void) {
  int values[N], shifted[N], sum = 0;
#pragma omp target teams num_teams(1) thread_limit(128) map(alloc : values) map(from : shifted) \
    map(sum)
  for (int round = 0; round < 2; ++round) {
    int offset = round, part = 0;
    if (round == 2)
      printf("never\n");
#pragma omp parallel
    {
#pragma omp for
      for (int i = 0; i < N; ++i)
        values[i] = i + offset;
#pragma omp single
      offset = values[N - 1];
#pragma omp for reduction(+ : part)
      for (int i = 0; i < N; ++i)
        part += shifted[i] = values[(i + 100) % N] - offset;
    }
    sum += part;
  }
  EXPECT(sum == -N * (N - 1));
}

// The optimiser has every thread run the sequential part, and only the first one store.
static void sequential_part(void) {
  int totals[2] = {1, 1}, values[2][N];
#pragma omp target teams distribute map(totals) map(from : values)
  for (int team = 0; team < 2; ++team) {
#pragma omp parallel for
    for (int i = 0; i < N; ++i)
      values[team][i] = i;
    const int before = totals[team];
    totals[team] = before + values[team][3];
    for (int i = 0; i < 8; ++i)
      totals[team] += values[team][i];
  }
  EXPECT(totals[1] == 32);
}

// One wave on AMD, so its barriers are gone. The last turn's store is dead, and goes too.
static void last_turn_is_empty(void) {
  short tree[128] = {1, 1, 1, 1};
#pragma omp target parallel num_threads(64) map(tree)
  {
    const int self = omp_get_thread_num();
#pragma unroll
    for (int width = 1; width < 128; width *= 2) {
#pragma omp barrier
      if (self < 64 / width)
        tree[width * (2 * self + 2) - 1] += tree[width * (2 * self + 1) - 1];
    }
    if (self == 0)
      tree[127] = 0;
  }
  EXPECT(tree[63] == 4);
}

static void many_teams_reduce(void) {
  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(1100) thread_limit(32) reduction(+ : sum)
  for (int i = 0; i < 1100 * 32; ++i)
    sum += 1;
  EXPECT(sum == 1100 * 32);
}

static void many_barriers(void) {
  int ring[64] = {0};
#pragma omp target parallel num_threads(64) map(ring)
  for (int round = 0; round < 600; ++round) {
    const int next = ring[(omp_get_thread_num() + 1) % 64];
#pragma omp barrier
    ring[omp_get_thread_num()] = next + 1;
#pragma omp barrier
  }
  EXPECT(ring[5] == 600);
}

// The device runtime frees its table of schedules while other warps still look at it.
static void dynamic_schedules(void) {
  int values[N] = {0}, sum = 0;
#pragma omp target parallel num_threads(96) map(values, sum)
  {
#pragma omp for schedule(dynamic, 3)
    for (int i = 0; i < N; ++i)
      values[i] += 2;
#pragma omp for schedule(guided) reduction(+ : sum)
    for (int i = 0; i < N; ++i)
      sum += values[N - 1 - i];
  }
  EXPECT(sum == 2 * N);
}

static void nested_regions(void) {
  int grid[N][2];
#pragma omp target teams distribute parallel for map(from : grid)
  for (int i = 0; i < N; ++i) {
#pragma omp parallel for
    for (int j = 0; j < 2; ++j)
      grid[i][j] = i + j;
  }
  EXPECT(grid[9][1] == 10);
}

// Each is a loop around compare-and-swap, which begins with a plain load.
static void swap_loops(void) {
  double greatest = -1;
  unsigned char count = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(32) map(greatest, count)
  for (int i = 0; i < N - 1; ++i) {
#pragma omp atomic compare
    greatest = greatest < i ? i : greatest;
#pragma omp atomic
    ++count;
  }
  EXPECT(greatest == N - 2 && count == N - 1);
}

static void ordered_tasks(void) {
  int values[N];
#pragma omp target enter data map(alloc : values)
#pragma omp target teams distribute parallel for nowait depend(out : values)
  for (int i = 0; i < N; ++i)
    values[i] = i;
#pragma omp target teams distribute parallel for nowait depend(inout : values)
  for (int i = 0; i < N; ++i)
    values[i] *= 2;
#pragma omp target update from(values) nowait depend(in : values)
#pragma omp taskwait
#pragma omp target exit data map(delete : values)
  EXPECT(values[4] == 8);
}

int main(void) {
  padding_and_scratch();
  neighbouring_bytes();
  atomics();
  fenced_counter();
  flag_between_warps();
  mutual_exclusion();
  generic_mode();
  sequential_part();
  last_turn_is_empty();
  many_teams_reduce();
  many_barriers();
  dynamic_schedules();
  // For AMD, clang 19 miscompiles it. tenure check sets the variable for an NVIDIA image.
  if (__clang_major__ > 19 || getenv("TENURE_SIM_NVIDIA_ARCH"))
    nested_regions();
  swap_loops();
  ordered_tasks();
}
