// Under unified memory, the host races with a `nowait` kernel for just the bytes that both touch.
// RUN: %compile -gline-tables-only --check && not tenure check -- %t 2>&1 | FileCheck %s
// CHECK-NOT: {{error|warning}}:

// A kernel that waits for the host does not hold the host up, and the summary says what that costs.
// RUN: tenure check -- %t wait 2>&1 | FileCheck %s --check-prefix=WAIT
// WAIT: no errors, no warnings
// WAIT-NEXT: findings may have been missed: a `nowait` construct seemed to wait for the host

#include <stdlib.h>

#pragma omp requires unified_shared_memory

enum { N = 100 };

static int wait_for_host(void) {
  static int is_ready;
#pragma omp target nowait map(is_ready)
  for (int seen = 0; !seen;) {
#pragma omp atomic read
    seen = is_ready;
  }
#pragma omp atomic write
  is_ready = 1;
#pragma omp taskwait
  return 0;
}

int main(int count, char** words) {
  if (count > 1)
    return wait_for_host();
  volatile int* const values = calloc(N, sizeof(int));
#pragma omp target teams distribute parallel for nowait
  for (int i = 0; i < N / 2; ++i)
    values[i] = values[N - 1] + i;
  values[N / 2] = values[N - 1];
  values[N / 2 + 1] = values[N / 2 - 1];
  // CHECK: error: race: the host reads {{.*}} while a `nowait` construct may still be writing it
  // CHECK: unified_host.c:[[@LINE-2]]:{{.*}} the host reads it
  // CHECK: unified_host.c:[[@LINE-5]]:{{.*}} writes it, with `nowait`
  // CHECK: unified_host.c:[[@LINE-9]]:{{.*}} it is allocated here
#pragma omp taskwait
  values[0] = values[1];
  // CHECK: checked 1 kernel: 1 error (1 race), no warnings
  free((void*)values);
}
