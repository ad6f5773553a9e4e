// The order of `nowait` constructs is the one that the program asks for. C's variables have names.
// RUN: %gcc -g -fopenmp %s -o %t
// RUN: tenure check %t ordered 2>&1 | FileCheck %s --check-prefix=ORDERED
// RUN: not tenure check %t readers 2>&1 | FileCheck %s --check-prefix=KERNELS
// RUN: not tenure check %t unawaited 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: tenure check --transfers %t ordered 2>&1 | FileCheck %s --check-prefix=TRANSFERS

// TRANSFERS: uses GCC's runtime, whose work --transfers cannot see
// ORDERED: no errors, no warnings
// KERNELS: error: race: two kernels update cells[0], and nothing orders them
// KERNELS: try: order the two regions with depend(inout: cells)
// COPY: error: race: a kernel writes cells[0] while a copy reads it
// COPY: nowait.c:{{[0-9]+}}{{.*}}: `target update` reads it

#include <string.h>

#include "expect.h"

static int cells[4];
static int token;

static void add_as_writer(void) {
#pragma omp target nowait depend(inout : token)
  ++cells[0];
}

static void add_as_reader(void) {
#pragma omp target nowait depend(in : token)
  ++cells[0];
}

static void add_now(void) {
#pragma omp target
  ++cells[0];
}

static void in_every_order(void) {
  add_as_writer();
  add_as_reader();
  add_as_writer();
#pragma omp taskwait
  add_now();
  add_as_writer();
#pragma omp taskwait depend(in : token)
  add_now();
#pragma omp taskgroup
  add_as_reader();
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    add_as_reader();
#pragma omp single nowait
    add_as_reader();
  }
  add_as_reader();
  // Only the host's task comes between these two.
#pragma omp task depend(out : token)
  add_now();
  add_as_reader();
#pragma omp taskwait
}

int main(int argc, char** argv) {
  const char* mode = argv[argc - 1];
#pragma omp target enter data map(to : cells)
  if (strcmp(mode, "ordered") == 0) {
    in_every_order();
  } else {
    add_as_reader();
    if (strcmp(mode, "readers") == 0) {
      add_as_reader();
#pragma omp taskwait
    }
  }
#pragma omp target update from(cells)
#pragma omp taskwait
#pragma omp target exit data map(release : cells)
  if (strcmp(mode, "ordered") == 0)
    EXPECT_EQ(cells[0], 12);
}
