// --transfers finds each kind of waste, and has no advice where there is none.
// RUN: %compile -gline-tables-only && rm -f %t.json
// RUN: %launch --transfers --report %t.json -- %t wasteful 2>&1 | FileCheck %s --check-prefix=WASTE
// RUN: %{python} -m json.tool %t.json | FileCheck %s --check-prefix=JSON
// RUN: env TENURE_TRANSFERS=1 %run %t mended 2>&1 | FileCheck %s --check-prefix=CLEAN --implicit-check-not='{{unchanged|back|anew}}'
// RUN: env TENURE_TRANSFERS=1 %run %t others 2>&1 | FileCheck %s --check-prefix=OTHERS

#include <omp.h>
#include <string.h>

#include "expect.h"

enum { kSize = 512, kSteps = 10 };
static double u[kSize], next[kSize], weights[kSize];

// WASTE: tenure: transfers of the {{.*}} plugin
// WASTE-NEXT: to the device from the device wasted variable and construct
// WASTE-NEXT: 10 40 KiB 10 40 KiB 72 KiB u in target at {{.*}}jacobi.c:[[#@LINE+17]]
// WASTE-NEXT: fetched and then sent straight back: put `#pragma omp target data map(tofrom: u)` around the loop
// WASTE-NEXT: 10 40 KiB 0 - 36 KiB weights in target at
// WASTE-NEXT: sent again unchanged: put `#pragma omp target data map(to: weights)` around the loop
// WASTE-NEXT: 10 80 bytes 10 80 bytes - change in target at
// WASTE-NEXT: 0 - 0 - 36 KiB next in target at
// WASTE-NEXT: allocated anew in a loop: put `#pragma omp target data map(alloc: next)` around the loop
// JSON: "transfers": [
// JSON: "variable": "weights",
// JSON-NEXT: "location": "{{.*}}jacobi.c:[[#@LINE+8]]:1",
// JSON-NEXT: "to_device": 40960,
// JSON-NEXT: "from_device": 0,
// JSON-NEXT: "wasted": 36864,
// JSON-NEXT: "advice": "sent again
static void solve(void) {
  for (int step = 0; step < kSteps; ++step) {
    double change = 0;
#pragma omp target map(tofrom : u, change) map(to : weights) map(alloc : next)
    {
      for (int i = 1; i < kSize - 1; ++i)
        next[i] = (u[i - 1] + u[i + 1]) / 2 + weights[i];
      for (int i = 1; i < kSize - 1; ++i)
        change += next[i] - u[i], u[i] = next[i];
    }
    EXPECT(change > 0);
  }
}

/// Each of these copies looks like waste, and is needed.
static void reset_and_refill(void) {
  static double zeros[kSize], input[kSize];
  for (int step = 0; step < kSteps; ++step) {
    input[7] = step;
#pragma omp target map(to : zeros, input)
    zeros[0] += input[7] + 1;
  }
#pragma omp target data map(alloc : zeros)
  for (int step = 0; step < kSteps; ++step) {
#pragma omp target update to(zeros)
#pragma omp target
    zeros[0] += 1;
  }
}

static void others(void) {
  // OTHERS: weights in target update
  // OTHERS-NEXT: sent again unchanged: copy it only when the host has changed it
#pragma omp target data map(to : weights)
  for (int step = 0; step < kSteps; ++step) {
#pragma omp target update to(weights)
  }
  // OTHERS: next in target at
  // OTHERS-NEXT: fetched unchanged: write `to` for `tofrom`
#pragma omp target map(tofrom : next) map(from : u[0 : 1])
  u[0] = next[0];
  // OTHERS: 36 KiB omp_target_alloc
  // OTHERS-NEXT: allocated anew in a loop: allocate it once
#pragma nounroll
  for (int step = 0; step < kSteps; ++step)
    omp_target_free(omp_target_alloc(sizeof u, 0), 0);
}

int main(int count, char** words) {
  for (int i = 0; i < kSize; ++i)
    weights[i] = 1;
  if (strcmp(words[count - 1], "wasteful") == 0) {
    solve();
  } else if (strcmp(words[count - 1], "mended") == 0) {
    // CLEAN: tenure: transfers of the
    // CLEAN: 1 4 KiB 1 4 KiB - u in target data at
#pragma omp target data map(tofrom : u) map(to : weights) map(alloc : next)
    solve();
    reset_and_refill();
  } else {
    others();
  }
}
