// Memory may be given back only after the `nowait` work that uses it. That such work has long ended
// must not hide a missing wait.
// RUN: %compile -gline-tables-only
// RUN: tenure check --strict -- %t 2>&1 | FileCheck %s --implicit-check-not=missed
// CHECK: no errors, no warnings

#include <omp.h>
#include <string.h>
#include <unistd.h>

enum { N = 64 };

static void fill_later(int* on_device) {
#pragma omp target parallel for is_device_ptr(on_device) nowait
  for (int i = 0; i < N; ++i)
    on_device[i] = i;
  usleep(300000);
}

// RUN: not tenure check -- %t unmapped 2>&1 | FileCheck %s --check-prefix=UNMAPPED
// UNMAPPED: error: use-after-unmap: {{.*}}values
// UNMAPPED: released.c:[[@LINE+3]]
static void unmap(int waits) {
  int values[N];
#pragma omp target data map(from : values) use_device_addr(values)
  {
    fill_later(values);
    if (waits) {
#pragma omp taskwait
    }
  }
#pragma omp taskwait
}

// RUN: not tenure check -- %t freed 2>&1 | FileCheck %s --check-prefix=FREED
// FREED: error: use-after-free:
static void give_back(int waits) {
  int* const on_device = omp_target_alloc(N * sizeof(int), 0);
  fill_later(on_device);
  if (waits) {
#pragma omp taskwait
  }
  omp_target_free(on_device, 0);
#pragma omp taskwait
}

// Each region keeps the mapping for itself, so none has to wait for another.
static void share(void) {
  int table[N] = {0}, results[4][N];
#pragma omp target enter data map(to : table)
  for (int row = 0; row < 4; ++row) {
    int* const result = results[row];
#pragma omp target parallel for map(to : table[1 : N - 1]) map(from : result[0 : N]) nowait
    for (int i = 0; i < N; ++i)
      result[i] = table[N - 1];
  }
  usleep(300000);
#pragma omp target exit data map(release : table)
#pragma omp taskwait
}

int main(int argc, char** argv) {
  const char* const fault = argc > 1 ? argv[1] : "";
  unmap(strcmp(fault, "unmapped") != 0);
  give_back(strcmp(fault, "freed") != 0);
  if (argc == 1)
    share();
}
