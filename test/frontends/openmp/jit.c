// A bitcode image is compiled once for both devices, and its kernels keep their execution modes.
// RUN: %compile -fopenmp-target-jit
// RUN: env TENURE_DEBUG=image LIBOMPTARGET_INFO=16 %run %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=llc %if gpu %{--check-prefixes=CHECK,GPU%}
// CHECK: running {{.*}}llc{{[-0-9]*}} -O3
// GPU: with 3 blocks and {{[0-9]+}} threads in Generic mode
// GPU: with {{[0-9]+}} blocks and {{[0-9]+}} threads in SPMD mode
// RUN: %launch --profile %t.json %t && grep -E '"name": ?"[^"]*main' %t.json
// RUN: env TENURE_JIT_TOOLS=%S not --crash %launch %t 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: compiling bitcode for {{.*}}: there is no llc in

#include <omp.h>

#include "expect.h"

int step = 3;
#pragma omp declare target(step)

#pragma omp begin declare target
// An effect that the optimiser cannot see through, which keeps its kernel in generic mode.
static void touch(int* count) { __asm__ volatile("" : : "r"(count) : "memory"); }
#pragma omp end declare target

int main(void) {
  for (int device = 0; device < 2; ++device) {
    int teams = 0;
    int threads = 0;
#pragma omp target teams device(device) num_teams(3) thread_limit(50) map(teams, threads)
    {
      touch(&teams);
#pragma omp atomic
      teams += step;
#pragma omp parallel num_threads(1)
#pragma omp atomic
      ++threads;
    }
    EXPECT(teams == 3 * threads && threads >= 1);

    int squares[100];
#pragma omp target teams distribute parallel for device(device) map(from : squares)
    for (int i = 0; i < 100; ++i)
      squares[i] = i * i;
    EXPECT(squares[99] == 99 * 99);
  }
}
