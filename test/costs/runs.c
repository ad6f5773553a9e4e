// How --kernels goes with the other options, and with kernels that wait, race or go wrong.
// RUN: %compile -gline-tables-only
// DEFINE: %{list} = %{python} %S/Inputs/list_costs.py %t.json

// Retries of compare-and-swap, and a queue of work, count the same in every run.
// RUN: rm -f %t.json
// RUN: for threads in 1 2 3 4 5 6 7 8 9 10; do \
// RUN:   env TENURE_SIM_THREADS=$threads TENURE_KERNELS=on tenure run --sim-report %t.json -- %t queue \
// RUN:     2> /dev/null; done
// RUN: grep -o '"costs":.*' %t.json | uniq -c | FileCheck %s --check-prefix=SAME
// SAME: {{^ *}}10 "costs":[{"kernel":"drain_queue at {{.*}}"access":"atomic","variable":"next"

// A team that waits for a later one is not kept waiting for ever.
// RUN: env TENURE_SIM_THREADS=2 timeout 60 tenure run --kernels -- %t wait 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WAIT
// WAIT: another run may differ

// A fault is what it would be with no counting, and the teams that wait their turn end too.
// RUN: not --crash env TENURE_SIM_THREADS=4 tenure run --kernels -- %t fault 2> %t.text
// RUN: FileCheck %s --check-prefix=FAULT < %t.text
// FAULT: tenure: error: {{.*}}write of 4 bytes

// Launches on several devices, deferred or not, are those of one kernel.
// RUN: tenure run --kernels --sim-report %t.json -- %t devices 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEVICES --implicit-check-not=checked
// RUN: %{list} lines | FileCheck %s --check-prefix=SUM
// DEVICES: on_each_device at {{.*}}, 2 launches
// SUM: on_each_device: global store values {{[0-9]+}} 16/16

// Lanes that go to allocations of their own make one request.
// RUN: tenure run --kernels --sim-report %t.json -- %t rows 2> /dev/null
// RUN: %{list} advice | FileCheck %s --check-prefix=ROWS
// ROWS: through_rows: {{.*}} neighbouring threads write {{.*}} in separate allocations

// A check counts the same accesses, and still finds what it would.
// RUN: not tenure check --kernels --sim-report %t.json -- %t race 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BOTH
// RUN: %{list} lines | FileCheck %s --check-prefix=RACE
// BOTH: error: race
// BOTH: costs of 1 kernel
// BOTH: checked 1 kernel: 1 error
// RACE: race: global store total

// LLVM's own runtime gives no names, so the source's line has to.
// RUN: tenure run --stock --kernels --sim-report %t.json -- %t devices 2> /dev/null
// RUN: %{list} lines | FileCheck %s --check-prefix=SUM

// With no --kernels there are no costs, and `auto` still finds the GPU.
// RUN: rm %t.json
// RUN: tenure run --sim ' Auto' --sim-report %t.json -- %t devices 2>&1 | count 0
// RUN: FileCheck %s --check-prefix=PLAIN --implicit-check-not=costs < %t.json
// PLAIN: "kernels":2

#include <omp.h>
#include <string.h>

static int values[64];

static void drain_queue(void) {
  int next = 0;
  double product = 1;
#pragma omp target teams distribute parallel for num_teams(16) map(next, product)
  for (int i = 0; i < 2048; ++i) {
    int ticket;
#pragma omp atomic capture
    ticket = next++;
    for (int step = 0; step < ticket % 3 * (i % 2); ++step) {
#pragma omp atomic
      product *= 1.001;
    }
  }
}

static void wait_for_later_team(void) {
  int flag = 0;
#pragma omp target teams num_teams(2) map(flag)
  for (int seen = 0; !seen;) {
    if (omp_get_team_num() == 1) {
#pragma omp atomic
      ++flag;
    }
#pragma omp atomic read
    seen = flag;
  }
}

static void fault(int far) {
  int count = 0;
#pragma omp target teams num_teams(64) map(count)
  {
    if (omp_get_team_num() == 5)
      values[far] = 1;
#pragma omp atomic
    ++count;
  }
}

static void on_each_device(void) {
  for (int device = 0; device < 2; ++device) {
#pragma omp target parallel for device(device) nowait
    for (int i = 0; i < 64; ++i)
      values[i] = i;
#pragma omp taskwait
  }
}

static void through_rows(void) {
  enum { kRows = 64, kColumns = 64 };
  double* rows[kRows];
  for (int i = 0; i < kRows; ++i)
    rows[i] = omp_target_alloc(kColumns * sizeof(double), 0);
#pragma omp target teams distribute parallel for map(to : rows)
  for (int i = 0; i < kRows; ++i)
    for (int j = 0; j < kColumns; ++j)
      rows[i][j] = j;
  for (int i = 0; i < kRows; ++i)
    omp_target_free(rows[i], 0);
}

static void race(void) {
  int total = 0;
#pragma omp target parallel num_threads(64) map(total)
  total += 1;
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "queue") == 0)
    drain_queue();
  if (strcmp(argv[1], "wait") == 0)
    wait_for_later_team();
  if (strcmp(argv[1], "fault") == 0)
    fault(argc << 20);
  if (strcmp(argv[1], "devices") == 0)
    on_each_device();
  if (strcmp(argv[1], "rows") == 0)
    through_rows();
  if (strcmp(argv[1], "race") == 0)
    race();
}
