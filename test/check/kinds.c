// Each kind of finding, in its words. The run goes on from one to the next.
// RUN: %compile -gline-tables-only --check
// RUN: not tenure check --findings %t.jsonl -- %t 2>&1 | FileCheck %s
// RUN: %{python} %S/Inputs/list_findings.py %t.jsonl | FileCheck %s --check-prefix=JSON

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 600 };

static int a[N], b[N];

static void races(void) {
  int total = 0, last = 0, is_any = 0;
#pragma omp target teams distribute parallel for map(to : a) map(tofrom : total)
  for (int i = 0; i < N; ++i)
    total += a[i];
  // CHECK: error: race: two {{threads|teams}} update total, and nothing orders them
  // CHECK-NEXT: in the target region in races at line [[@LINE-4]], {{[0-9]+}} times
  // CHECK-NEXT: kinds.c:[[@LINE-3]]:{{[0-9]+}}: team {{[0-9]+}}, thread {{[0-9]+}} writes it
  // CHECK-NEXT: [[@LINE-4]] | total += a[i];
  // CHECK: kinds.c:[[@LINE-7]]:1: `target` maps it with map(tofrom: total)
  // CHECK: try: add reduction(+: total)
  // JSON: race error total [[@LINE-7]] [[@LINE-7]] [[@LINE-9]]

#pragma omp target parallel num_threads(64) map(tofrom : a) map(from : b[0 : 64])
  {
    a[omp_get_thread_num()] += 1;
    b[omp_get_thread_num()] = a[63 - omp_get_thread_num()];
  }
  // CHECK: error: race: one thread writes a[{{[0-9]+}}] while another reads it
  // CHECK: kinds.c:[[@LINE-3]]:{{.*}} reads it
  // CHECK: kinds.c:[[@LINE-5]]:{{.*}} writes it
  // CHECK: try: put `#pragma omp barrier` between
  // JSON: race error a [[@LINE-6]] [[@LINE-7]] [[@LINE-9]]

  // Many teams have read the table before one writes to it.
#pragma omp target teams distribute parallel for num_teams(8) map(a) map(from : b)
  for (int i = 0; i < N; ++i) {
    b[i] = a[i % 32] + a[i % 32 + 32];
    if (i == N - 1)
      a[3] = b[i];
  }
  // CHECK: error: race: one {{thread|team}} writes a[3] while another reads it
  // JSON: race error a

#pragma omp target teams distribute num_teams(2) map(to : a) map(tofrom : last)
  for (int i = 0; i < 2; ++i)
    last = a[i];
  // CHECK: error: race: two teams write last
  // JSON: race error last

#pragma omp target teams distribute parallel for map(to : a) map(tofrom : is_any)
  for (int i = 0; i < N; ++i)
    if (a[i] > 0)
      is_any = 1;
  // CHECK: warning: race: several threads store the same value in is_any
  // JSON: race warning is_any
}

static void unset_memory(void) {
  double sum = 0;
#pragma omp target map(from : sum)
  sum += 1;
  printf("sum is %f\n", sum);
  fflush(stdout);
  // CHECK: error: uninitialized: sum is used, but nothing has written or copied it
  // CHECK: try: use map(tofrom: sum)
  // CHECK: sum is {{-?}}nan
  // JSON: uninitialized error sum [[@LINE-6]] - [[@LINE-7]]

#pragma omp target teams distribute parallel for map(from : b[0 : N])
  for (int i = 0; i < N; ++i)
    if (i != 311)
      b[i] = i;
  printf("%d\n", b[311]);
  // CHECK: error: uninitialized: the host reads b[311], which was copied from the device
  // JSON: uninitialized error b [[@LINE-2]] [[@LINE-6]] [[@LINE-6]]
}

static void copies(void) {
#pragma omp target data map(to : a)
  {
    a[17] = -5;
#pragma omp target teams distribute parallel for map(to : b)
    for (int i = 0; i < N; ++i)
      b[i] = a[i];
  }
  // CHECK: warning: stale: a kernel reads a[17], which the host has changed
  // CHECK: `target data` maps it with map(to: a)
  // CHECK: try: put `#pragma omp target update to(a)`
  // JSON: stale warning a [[@LINE-5]] - [[@LINE-10]]

  printf("%d\n", b[17]);
  // CHECK: warning: stale: the host reads b[17], but what a kernel wrote there was never copied
  // CHECK: kinds.c:[[@LINE-9]]:{{[0-9]+}}: the target region in copies at line {{.*}} writes it
  // CHECK: try: use map(tofrom: b)
  // JSON: stale warning b [[@LINE-4]] [[@LINE-11]] [[@LINE-13]]
  memset(b, 0, sizeof b);
}

static void addresses(void) {
  int* kept = a;
  int* device = NULL;
#pragma omp target data map(to : a)
  device = omp_get_mapped_ptr(a, omp_get_default_device());
#pragma omp target is_device_ptr(device) map(b)
  b[0] = device[3];
  // CHECK: error: use-after-unmap: a is used after its mapping has ended
  // JSON: use-after-unmap error a [[@LINE-2]]

#pragma omp target teams distribute parallel for map(tofrom : kept[0 : 100])
  for (int i = 0; i <= 100; ++i)
    kept[i] += 1;
  // CHECK: error: out-of-bounds: kept[100] lies outside the 400 bytes of kept that are mapped
  // JSON: out-of-bounds error kept [[@LINE-2]]

  struct {
    int count;
    int* values;
  } list = {N, a};
#pragma omp target map(list)
  list.count = list.values[2];
  // CHECK: error: host-memory: read of 4 bytes
  // CHECK: the pointer at byte 8 of list still has the host's address
  // JSON: host-memory error list [[@LINE-3]]

  int* const few = calloc(10, sizeof(int));
#pragma omp target data map(alloc : few[0 : 40])
  few[0] = 1;
  free(few);
  // CHECK: error: out-of-bounds: few[0:40] ends 120 bytes past the 40 bytes that the host has
  // JSON: out-of-bounds error few [[@LINE-4]]
}

static void tasks(void) {
#pragma omp target data map(a)
  {
#pragma omp target teams distribute parallel for nowait
    for (int i = 0; i < N; ++i)
      a[i] = i;
#pragma omp target teams distribute parallel for nowait
    for (int i = 0; i < N; ++i)
      a[i] = -i;
#pragma omp taskwait
    // CHECK: error: race: two kernels write a[{{[0-9]+}}]
    // CHECK: try: order the two regions with depend(inout: a)
    // JSON: race error a

#pragma omp target teams distribute parallel for nowait
    for (int i = 0; i < N; ++i)
      a[i] = 2 * i;
#pragma omp target update from(a)
#pragma omp taskwait
    // CHECK: error: race: a kernel writes a[0] while a copy reads it
    // JSON: race error a [[@LINE-4]] [[@LINE-3]]
  }
}

int main(void) {
  for (int i = 0; i < N; ++i)
    a[i] = i + 1;
  races();
  unset_memory();
  copies();
  addresses();
  tasks();
#pragma omp target enter data map(to : b)
  // CHECK: warning: leak: b ({{.*}}) is still mapped at exit
  // CHECK: checked 14 kernels: 12 errors (6 race, 2 uninitialized, {{.*}}), 4 warnings
  // JSON: leak warning b [[@LINE-3]]
}
