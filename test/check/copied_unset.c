// Unset data that an earlier kernel has copied is traced to that copy.
// RUN: %compile -gline-tables-only --check
// RUN: not tenure check -- %t 2>&1 | FileCheck %s

enum { N = 100 };

int main(void) {
  static double now[N], next[N];
#pragma omp target data map(tofrom : now) map(alloc : next)
  for (int step = 0; step < 2; ++step) {
#pragma omp target teams distribute parallel for
    for (int i = 1; i < N - 1; ++i)
      next[i] = now[i - 1] + now[i + 1];
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i)
      now[i] = next[i];
  }
  // CHECK: error: uninitialized: now[{{0|99}}] is used
  // CHECK: copied_unset.c:[[@LINE-3]]:{{.*}} at line [[@LINE-5]] copies unset data to it
  // CHECK: try: set the data that is copied there
}
