// Four ranks, four software GPUs: each rank opens only its own, and all that it says names it.
// DEFINE: %{mpirun} = env TENURE_SIM_DEVICES=4 mpirun --allow-run-as-root --oversubscribe \
// DEFINE:   --host localhost:4 -np 4 --mca oob_tcp_if_include lo
// `tenure check` stands in front of malloc, as a sanitizer does.
// UNSUPPORTED: sanitized
// RUN: %compile && rm -rf %t.d && mkdir %t.d
// RUN: TENURE_DEBUG=init %{mpirun} %launch --report %t.d/report --profile %t.d/run.json -- %t \
// RUN:   > %t.log 2>&1
// RUN: grep opened %t.log | sort | FileCheck %s --check-prefix=OPENED --implicit-check-not=opened
// RUN: grep -o '"rank":[0-9]*' %t.d/report | sort | tr -d '\n' | FileCheck %s --check-prefix=REPORT
// RUN: %{python} %S/../profile/Inputs/timeline.py %t.d/run.rank2.json \
// RUN:   | FileCheck %s --check-prefix=TIMELINE --implicit-check-not='device {{[013]}}'
// RUN: FileCheck %s --check-prefix=TABLES < %t.log
//
// The launcher can also come first.
// RUN: not %launch -- %{mpirun} %t overrun 2>&1 | FileCheck %s --check-prefix=MISTAKE
//
// Around the launcher, `tenure check` gives one verdict. Under it, each rank gives its own.
// RUN: not tenure check -- %{mpirun} %t overrun 2>&1 \
// RUN:   | FileCheck %s --check-prefix=AROUND --implicit-check-not=checked
// RUN: %{mpirun} tenure check -- %t 2>&1 | FileCheck %s --check-prefix=UNDER
// RUN: not %{mpirun} tenure check --findings %t.d/findings -- %t overrun
// RUN: grep out-of-bounds %t.d/findings

// OPENED: tenure[rank 0]: init: opened {{.*}} device 0
// OPENED: tenure[rank 1]: init: opened {{.*}} device 1
// OPENED: tenure[rank 2]: init: opened {{.*}} device 2
// OPENED: tenure[rank 3]: init: opened {{.*}} device 3
// REPORT: "rank":0"rank":1"rank":2"rank":3
// TIMELINE: process ranks.c.tmp, rank 2
// TIMELINE: 1 x 'main:{{.*}} device 2, stream

// TABLES: tenure[rank [[RANK:.]]{{.}}: profile in {{.*}}run.rank[[RANK]].json
// TABLES-NEXT: kernel
// TABLES-NEXT: main:
// TABLES-NEXT: operation
// TABLES-COUNT-3: tenure[rank {{.}}]: profile in

// AROUND: tenure: checked {{[1-4]}} kernel{{s?}}: 1 error (1 out-of-bounds)
// UNDER-COUNT-4: tenure[rank {{.}}]: checked 1 kernel: no errors

// MISTAKE: tenure[rank 2]: error: out of bounds
// MISTAKE-NEXT: on GPU 2

#include <stdlib.h>

#include "expect.h"

int main(int argc, char** argv) {
  const int rank = (int)strtol(getenv("OMPI_COMM_WORLD_RANK"), NULL, 10);
  const int index = argc > 1 && rank == 2 ? 4 : 3;
  int values[4] = {0};
#pragma omp target device(rank) map(values)
  values[index] = rank + 1;
  EXPECT_EQ(values[3], rank + 1);
}
