// AMD's compiler describes kernels in variables that LLVM's does not make. No package has that
// compiler, so they are written here, for the kernels' names that a first pass finds.
// REQUIRES: amd && clang-22
// RUN: %cc -S -emit-llvm --offload-host-only %s -o %t.ll
// RUN: %compile -DMAIN=$(grep -m1 -oE '__omp_offloading_[0-9a-f_]+_main' %t.ll)
// RUN: env OMP_NUM_TEAMS=5 %run %t no-loop | FileCheck %s --check-prefix=NO-LOOP
// NO-LOOP: 11 teams of 96
// RUN: env OMP_NUM_TEAMS=5 %run %t jump | FileCheck %s --check-prefix=JUMP
// JUMP: 5 teams of 128
// RUN: not --crash %launch %t reduction 2>&1 | FileCheck %s --check-prefix=REDUCTION
// REDUCTION: cross-team reduction of AMD's compiler {{.*}} -fno-openmp-target-xteam-reduction
// RUN: not --crash %launch %t split 2>&1 | FileCheck %s --check-prefix=SPLIT
// SPLIT: -fopenmp-target-multi-device

#include <omp.h>
#include <stdio.h>

#define JOIN(function, line, suffix) function##_l##line##suffix
#define DESCRIBE(function, line, suffix) \
  __attribute__((used, retain, visibility("protected"))) JOIN(function, line, suffix)

#pragma omp begin declare target
const char DESCRIBE(MAIN, 1, _exec_mode) = 6;
const short DESCRIBE(MAIN, 1, _wg_size) = 96;
const char DESCRIBE(MAIN, 2, _exec_mode) = 7;
const short DESCRIBE(MAIN, 2, _wg_size) = 128;
const char DESCRIBE(MAIN, 3, _exec_mode) = 8;
const char DESCRIBE(MAIN, 4, _multi_device) = 1;
#pragma omp end declare target

#define SPREAD _Pragma("omp target teams distribute parallel for map(teams, threads)")
#define NOTE_SHAPE teams = omp_get_num_teams(), threads = omp_get_num_threads()
// clang-format off
#define LOOP_IF(letter) if (argv[1][0] == (letter)) SPREAD for (int i = 0; i < 1000; ++i) if (i == 0) NOTE_SHAPE
// clang-format on

int main(int argc, char** argv) {
  int teams = 0;
  int threads = 0;
#line 1
  LOOP_IF('n');
  LOOP_IF('j');
  LOOP_IF('r');
  LOOP_IF('s');
  printf("%d teams of %d\n", teams, threads);
}
