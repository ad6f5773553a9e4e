// Constructs are ordered by what the program has promised, and not by what happens. Each rival here
// comes after the other has long ended.
// RUN: %compile -gline-tables-only
// RUN: tenure check --strict -- %t 2>&1 | FileCheck %s --check-prefix=ORDERED --implicit-check-not=missed
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 tenure check --strict -- %t
// ORDERED: no errors, no warnings

// RUN: for fault in sibling grandchild other-address thread update two-updates; do \
// RUN:   not tenure check --findings %t.jsonl -- %t $fault; \
// RUN:   %{python} %S/Inputs/list_findings.py %t.jsonl | FileCheck %s --implicit-check-not=error; done
// CHECK: race error values

// The user's own tool comes first, and the summary says what that costs.
// RUN: cc -shared -fPIC -DTOOL %s -o %t.tool.so
// RUN: env OMP_TOOL_LIBRARIES=%t.tool.so tenure check -- %t 2>&1 | FileCheck %s --check-prefix=TOOL
// RUN: %cc %s %t.tool.so -Wl,--no-as-needed -o %t.linked
// RUN: tenure check -- %t.linked 2>&1 | FileCheck %s --check-prefix=TOOL
// TOOL: the tool has started
// TOOL: findings may have been missed: libomp did not tell

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef TOOL

static int initialize(void) { return fputs("the tool has started\n", stderr) >= 0; }
static void finalize(void) {}

void* ompt_start_tool(void) {
  static struct {
    int (*initialize)(void);
    void (*finalize)(void);
    void* data;
  } tool = {initialize, finalize, NULL};
  return &tool;
}

#else

#include <omp.h>

enum { N = 64 };

static int values[N];

static void step(void) {
#pragma omp target parallel for
  for (int i = 0; i < N; ++i)
    values[i] += 1;
}

static void step_later(const int* dependence) {
#pragma omp target parallel for nowait depend(inout : dependence[0])
  for (int i = 0; i < N; ++i)
    values[i] += 1;
  usleep(20000);
}

static void in_order(void) {
  step_later(values);
  step_later(values);
#pragma omp target update from(values) depend(in : values[0])
  step_later(values);
#pragma omp taskwait depend(in : values[0])
  step();
#pragma omp taskgroup
#pragma omp task
  step_later(values);
  step_later(values);
#pragma omp taskwait

#pragma omp parallel num_threads(3)
  {
#pragma omp critical
    step();
#pragma omp barrier
#pragma omp single
    step_later(values);
#pragma omp for ordered
    for (int i = 0; i < 3; ++i) {
#pragma omp ordered
      step();
    }
#pragma omp masked filter(1)
    step_later(values);
  }
  step();
}

static void make(const char* fault) {
  if (strcmp(fault, "thread") == 0) {
#pragma omp parallel num_threads(2)
    {
      usleep(omp_get_thread_num() * 20000);
      step();
    }
    return;
  }
  if (strcmp(fault, "grandchild") == 0) {
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task
      step_later(values);
#pragma omp taskwait
      step();
    }
  } else if (strcmp(fault, "two-updates") == 0) {
#pragma omp target update to(values) nowait
    usleep(20000);
#pragma omp target update from(values)
  } else {
    step_later(values);
    if (strcmp(fault, "sibling") == 0)
      step();
    if (strcmp(fault, "other-address") == 0)
      step_later(values + 1);
    if (strcmp(fault, "update") == 0) {
#pragma omp target update from(values)
    }
  }
#pragma omp taskwait
}

int main(int argc, char** argv) {
#pragma omp target data map(values)
  argc > 1 ? make(argv[1]) : in_order();
}

#endif
