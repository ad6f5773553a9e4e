// Mistakes that would end or hang the program are findings first.
// RUN: %compile -gline-tables-only
// DEFINE: %{check} = tenure check --findings %t.jsonl -- %t
// DEFINE: %{list} = %{python} %S/Inputs/list_findings.py %t.jsonl

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 64 };

#pragma omp declare target
static int descend(const volatile int* above) {
  const volatile int here = *above + 1;
  return here < 0 ? 0 : descend(&here) + here;
}
#pragma omp end declare target

// RUN: not %{check} recursion 2>&1 | FileCheck %s --check-prefix=RECURSION
// RECURSION: error: stack-overflow:
// RECURSION-NOT: error:
static void recursion(void) {
  int depth = 0;
#pragma omp target map(depth)
  depth = descend(&depth);
}

// RUN: not --crash %{check} overlap
// RUN: %{list} | FileCheck %s --check-prefix=OVERLAP
static void overlap(void) {
  static int values[N];
#pragma omp target enter data map(to : values[0 : N / 2])
#pragma omp target enter data map(to : values[N / 4 : N / 2])
  // OVERLAP: out-of-bounds error {{.*}}[[@LINE-1]]
}

// The copy back would overwrite the next block.
// RUN: not %{check} overlong 2>&1 | FileCheck %s --check-prefix=OVERLONG
static void overlong(void) {
  int* const few = calloc(N, sizeof(int));
  int* const next = calloc(N, sizeof(int));
#pragma omp target teams distribute parallel for map(tofrom : few[0 : N * N]) map(next[0 : N])
  for (int i = 0; i < N; ++i)
    few[i] = next[i] = i;
  fprintf(stderr, "%d and %d\n", few[5], next[6]);
  free(few);
  free(next);
  // OVERLONG: error: out-of-bounds: few[0:N * N] ends 15.75 KiB past the 256 bytes that the host has allocated
  // OVERLONG: endings.c:[[@LINE-9]]:{{[0-9]+}}: it is allocated here
  // OVERLONG: 5 and 6
  // OVERLONG: checked 1 kernel: 1 error
}

int main(int argc, char** argv) {
  const char* const mistake = argv[argc - 1];
  if (strcmp(mistake, "recursion") == 0)
    recursion();
  if (strcmp(mistake, "overlap") == 0)
    overlap();
  if (strcmp(mistake, "overlong") == 0)
    overlong();
  // The parent would see this as success.
  return 256;
}
