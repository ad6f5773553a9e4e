// The figures that AMD's tutorial for its profiler measures on an MI250, from kernels that ask the
// same of the hardware.
// REQUIRES: amd
// RUN: %compile -gline-tables-only -fopenmp-extensions
// DEFINE: %{count} = rm -f %t.json && tenure run --kernels --sim-report %t.json --
// DEFINE: %{list} = %{python} %S/Inputs/list_costs.py %t.json

// A read of words takes two cycles, and each further lane in the same bank adds one.
// RUN: %{count} %t 1 && %{list} lines | FileCheck %s -D#CYCLES=2
// RUN: %{count} %t 2 && %{list} lines | FileCheck %s -D#CYCLES=3
// RUN: %{count} %t 20 && %{list} lines | FileCheck %s -D#CYCLES=21
// CHECK: one_bank: shared load words 1 [[#CYCLES]]/2

// RUN: %{list} occupancy,occupancy_limit,shared_bytes | FileCheck %s --check-prefix=OCCUPANCY
// RUN: %{list} registers | FileCheck %s --check-prefix=REGISTERS
// RUN: %{list} advice | FileCheck %s --check-prefix=ADVICE
// OCCUPANCY:      many_registers: 0.5 "registers" 0
// OCCUPANCY-NEXT: all_registers: 0.25 "registers" 0
// OCCUPANCY-NEXT: all_shared_memory: 0.125 "shared memory" 65536
// OCCUPANCY-NEXT: large_teams: 1.0 null 0
// REGISTERS:      many_registers: 122
// ADVICE:         many_registers: none
// ADVICE-NEXT:    all_registers: 256 registers for each thread hold occupancy to 25%
// ADVICE-NEXT:    all_shared_memory: 64 KiB of shared memory for each block holds occupancy to 12.5%

#include <omp.h>
#include <stdlib.h>

#ifdef __AMDGCN__
#define THREAD __builtin_amdgcn_workitem_id_x()
#define USE(...) __asm__ volatile("" ::: __VA_ARGS__)
#else
#define THREAD 0
#define USE(...)
#endif

static void one_bank(int threads) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(threads)
  {
    volatile int words[32 * 64];
#pragma omp allocate(words) allocator(omp_pteam_mem_alloc)
    (void)words[32 * THREAD];
  }
}

static void many_registers(void) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(256)
  {
    USE("v121");
  }
}

static void all_registers(void) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(256)
  {
    USE("v255");
  }
}

static void all_shared_memory(void) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(256)
  {
    volatile char everything[64 << 10];
#pragma omp allocate(everything) allocator(omp_pteam_mem_alloc)
    everything[THREAD] = 1;
  }
}

static void large_teams(void) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(1024)
  {
    USE("v63", "s73");
  }
}

int main(int argc, char** argv) {
  one_bank((int)strtol(argv[argc - 1], NULL, 10));
  many_registers();
  all_registers();
  all_shared_memory();
  large_teams();
}
