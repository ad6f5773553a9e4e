// `tenure check` builds a source file itself, and leaves nothing behind.
// REQUIRES: amd
// RUN: rm -rf %t && mkdir -p %t/temporary && cd %t && cp %s 'my sum.c' && cp %s sum.CPP
// RUN: export TMPDIR=%t/temporary TENURE_CLANG=%{cache}/llvm-%{clang}/bin/clang ROCM_PATH=%{cache}/rocm
// RUN: not tenure check --for amd 'my sum.c' 3 2>&1 | FileCheck %s
// RUN: not tenure check --sim amd -- sum.CPP 3 2>&1 | FileCheck %s

// RUN: echo 'int main(void) { return x; }' > wrong.c
// RUN: not tenure check --for amd wrong.c 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG: undeclared identifier
// WRONG: error: wrong.c could not be built, so nothing was checked
// RUN: not tenure check missing.c 2>&1 | grep 'there is no file missing.c'
// RUN: not tenure check sum.f90 2>&1 | grep 'there is no file sum.f90'
// RUN: not tenure check --for amd true 2>&1 | grep -e '--for goes with a source file'
// RUN: not tenure cc --check --device-runtime llvm wrong.c 2>&1 | grep "cannot go with LLVM's"
// RUN: rmdir temporary

#include <stdlib.h>

int main(int argc, char** argv) {
  const long count = strtol(argv[argc - 1], NULL, 10);
  long total = 0;
#pragma omp target teams distribute parallel for map(total)
  for (long i = 0; i < count; ++i) {
#pragma omp critical
    total += i;
  }
  // Even three iterations go to two teams.
  // CHECK: error: race: two teams update total, and a lock does not order teams
}
