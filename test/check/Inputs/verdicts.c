// Ordinary faults in the shapes that a checker which guesses gets wrong, and correct programs that
// look like them. verdicts.py runs each by its name, and reads its verdict from the line above it:
// `none`, or a kind and a variable. What follows the semicolon must be in the advice that a
// checking build gets.

// Some cases are about their layout.
// clang-format off
// NOLINTBEGIN(readability-misleading-indentation)

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#define ATOMIC_WRITE _Pragma("omp atomic write")
#define ATOMIC_READ _Pragma("omp atomic read")
#define PARALLEL_FOR _Pragma("omp parallel for")
#define ON_ONE_TEAM teams distribute parallel for num_teams(1)

enum { N = 600 };

static int a[N + 1], out[N];

// race x; make the other access atomic
static void atomic_beside_read(void) {
  float x = 1;
#pragma omp target teams distribute parallel for map(x, out)
  for (int i = 0; i < N; ++i) {
#pragma omp atomic
    x += 1;
    out[i] = (int)x;
  }
}

// race x
static void swap_loop_beside_read(void) {
  float x = 1;
#pragma omp target teams distribute parallel for map(x, out)
  for (int i = 0; i < N; ++i) {
#pragma omp atomic
    x *= 1.01F;
    out[i] = (int)x;
  }
}

// none
static void atomic_macro(void) {
  int last = 0;
#pragma omp target teams distribute parallel for map(last, out)
  for (int i = 0; i < N; ++i) {
    ATOMIC_WRITE
    last = i;
    ATOMIC_READ
    out[i] = last;
  }
}

// race x, if told
static void volatile_is_not_atomic(void) {
  volatile int x = 0;
#pragma omp target parallel num_threads(64) map(x)
  x += 1;
}

#if !defined(LACKS_CRITICAL)
// race total, if told; exclude only the threads of one team
static void critical_across_teams(void) {
  int total = 0;
#pragma omp target teams distribute parallel for map(total)
  for (int i = 0; i < 24; ++i) {
#pragma omp critical
    total += i;
  }
}

// none
static void critical_in_one_team(void) {
  int total = 0;
#pragma omp target parallel for map(total)
  for (int i = 0; i < N; ++i) {
#pragma omp critical
    total += i;
  }
}
#endif

// barrier -
static void barrier_for_half(void) {
#pragma omp target parallel num_threads(128) map(a)
  {
    const int t = omp_get_thread_num();
    a[t] = 1;
    if (t < 64) {
#pragma omp barrier
      a[t + 128] = a[63 - t];
    }
  }
}

// barrier -
static void two_barriers(void) {
#pragma omp target parallel num_threads(128) map(a)
  {
    const int t = omp_get_thread_num();
    if (t < 64) {
      a[t] = 1;
#pragma omp barrier
      a[t + 128] = a[127 - t];
    } else {
      a[t] = 2;
#pragma omp barrier
      a[t + 128] = a[127 - t] + 1;
    }
  }
}

// barrier -
static void barriers_in_uneven_loop(void) {
#pragma omp target parallel num_threads(128) map(a)
  for (int k = 0; k <= omp_get_thread_num() / 32; ++k) {
    a[omp_get_thread_num()] += k;
#pragma omp barrier
  }
}

// barrier -
static void barrier_for_half_of_the_workers(void) {
#pragma omp target teams num_teams(1) map(a)
  {
    a[255] = 1;
#pragma omp parallel num_threads(128)
    if (omp_get_thread_num() < 64) {
#pragma omp barrier
    }
  }
}

// race a; write the results to a second array
static void else_branch(void) {
#pragma omp target map(a)
  {
#pragma omp parallel for
    for (int i = 0; i <= N; ++i)
      if (i == N)
        (void)a[i];
      else
        a[i] = a[i + 1] * 2;
  }
}

// race a
static void macro_clauses(void) {
#pragma omp target ON_ONE_TEAM map(a)
  for (int i = 0; i < N; ++i) a[i] = a[i + 1] * 2;
}

// race a
static void pragma_macro(void) {
#pragma omp target map(a)
  {
    PARALLEL_FOR
    for (int i = 0; i < N; ++i) a[i] = a[i + 1] * 2;
  }
}

static void count_under_locks(int has_fault) {
  enum { kLocks = 64 };
  int locks[kLocks] = {0}, counts[kLocks] = {0};
#pragma omp target teams distribute num_teams(2 * kLocks) thread_limit(1) map(locks, counts)
  for (int i = 0; i < 2 * kLocks; ++i) {
    const int k = i % kLocks;
    while (__atomic_exchange_n(&locks[k], 1, __ATOMIC_ACQUIRE)) {
    }
    ++counts[has_fault && k == kLocks - 1 ? 1 : k];
#if __clang_major__ == 19 && defined(__NVPTX__)  // Its back end crashes on the store.
    __atomic_exchange_n(&locks[k], 0, __ATOMIC_RELEASE);
#else
    __atomic_store_n(&locks[k], 0, __ATOMIC_RELEASE);
#endif
  }
}

// none
static void many_locks(void) { count_under_locks(0); }

// race counts
static void one_wrong_lock(void) { count_under_locks(1); }

// race s
static void master_update(void) {
  struct { int n, step; } s = {0, 1};
#pragma omp target parallel num_threads(128) map(s, out)
  {
    out[omp_get_thread_num()] = s.n;
#pragma omp master
    s.n++;
  }
}

static void step_two_rows(int faulty_step) {
  static int rows[2][N];
#pragma omp target data map(rows)
  for (int step = 0; step < 6; ++step) {
    for (int half = 0; half < 2; ++half) {
      const int row = step == faulty_step ? 0 : half;
#pragma omp target teams distribute parallel for nowait
      for (int i = 0; i < N; ++i) rows[row][i] += 1;
    }
#pragma omp taskwait
  }
}

// race rows; order the two regions
static void nowait_rival(void) { step_two_rows(4); }

// none
static void nowait_apart(void) { step_two_rows(-1); }

// none
static void plain_reduction(void) {
  int total = 0;
#pragma omp target teams distribute parallel for map(to : a) reduction(+ : total)
  for (int i = 0; i < N; ++i) total += a[i];
}

// race async_buf
static void sync_in_name(void) {
  int async_buf[65] = {0};
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(64) map(async_buf, out)
  for (int t = 0; t < 64; ++t) {
    async_buf[t] = t + 1;
    out[t] = async_buf[t + 1];
  }
}

// race n, if told; the whole device as its scope
static void team_scope_atomic(void) {
  int n = 0;
#pragma omp target teams distribute parallel for num_teams(8) map(n)
  for (int i = 0; i < 2048; ++i)
    __scoped_atomic_fetch_add(&n, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}

// For NVIDIA, the compiler gives the one above the whole device as its scope.

// race n; the whole device as its scope
static void team_scope_in_the_code(void) {
  int n = 0;
#pragma omp target teams distribute parallel for num_teams(8) map(n)
  for (int i = 0; i < 2048; ++i)
#if defined(__NVPTX__)
    __nvvm_atom_cta_add_gen_i(&n, 1);
#else
    __scoped_atomic_fetch_add(&n, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
#endif
}

// race mass; reduction(+: mass) to the `teams` construct
static void teams_do_not_reduce(void) {
  long mass = 0;
#pragma omp target teams distribute num_teams(4) map(to : a) map(mass)
  for (int r = 0; r < 8; ++r) {
#pragma omp parallel for reduction(+ : mass)
    for (int c = 0; c < 64; ++c) mass += a[r * 64 + c];
  }
}

// race -; to the `parallel` construct
static void threads_do_not_reduce(void) {
  long mass = 0;
#pragma omp target teams distribute num_teams(4) map(to : a) reduction(+ : mass)
  for (int r = 0; r < 8; ++r) {
#pragma omp parallel for
    for (int c = 0; c < 64; ++c) mass += a[r * 64 + c];
  }
}

// none
static void both_reduce(void) {
  long mass = 0;
#pragma omp target teams distribute num_teams(4) map(to : a) reduction(+ : mass)
  for (int r = 0; r < 8; ++r) {
#pragma omp parallel for reduction(+ : mass)
    for (int c = 0; c < 64; ++c) mass += a[r * 64 + c];
  }
}

// race temporary; private(temporary)
static void shared_temporary(void) {
  int temporary = 0;
#pragma omp target teams distribute parallel for map(temporary, a, out)
  for (int i = 0; i < N; ++i) {
    temporary = a[i] * 3;
    out[i] = temporary + 1;
  }
}

#pragma omp declare target
static inline void bump(int* c) { *c += 5; }
#pragma omp end declare target

// race count
static void through_pointer(void) {
  int count = 0;
#pragma omp target teams distribute parallel for map(count, out)
  for (int i = 0; i < N; ++i) {
    out[i] = count;
    if (i == 300) bump(&count);
  }
}

// none
static void one_iteration_updates(void) {
  int count = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(96) map(count, a)
  for (int i = 0; i < N; ++i)
    if (a[i] == 300)
      count += 5;
}

// NOLINTEND(readability-misleading-indentation)

#define CASE(name) if (strcmp(argv[argc - 1], #name) == 0) return (name)(), 0;

int main(int argc, char** argv) {
  for (int i = 0; i <= N; ++i) a[i] = i;
#ifdef CASES
  CASES
#endif
  abort();
}
