// A run that offloads nothing, or whose findings cannot be written, has not passed its checks.
// REQUIRES: nvidia
// RUN: %compile && cc %s -o %t.plain && %offload-cc %{clang} host %s -o %t.host
// DEFINE: %{says} = 2>&1 | FileCheck %s --implicit-check-not='no errors' --check-prefix

// RUN: not tenure check -- %t.plain %{says}=PLAIN
// PLAIN: error: nothing was offloaded, so nothing was checked: {{.*}} holds no device code
// PLAIN-NEXT: --allow-nothing
// RUN: not tenure check -- %t %{says}=UNREACHED
// RUN: not tenure check -- %t.host %{says}=UNREACHED
// UNREACHED: error: nothing was offloaded{{.*}} reached no construct
// RUN: not env OMP_TARGET_OFFLOAD=Disabled tenure check -- %t kernel %{says}=DISABLED
// DISABLED: OMP_TARGET_OFFLOAD is disabled

// RUN: tenure check --allow-nothing -- %t.plain 2>&1 | grep 'checked no kernels: no errors'
// RUN: env TENURE_ALLOW_NOTHING=Yes tenure check -- %t
// RUN: tenure check -- false || test $? = 1
// RUN: tenure check -- sh -c 'exit 9' || test $? = 9

// A map or a kernel is enough, on a GPU and on the host device.
// RUN: for program in %t %t.host; do for work in map kernel; do \
// RUN:   tenure check -- $program $work; done; done

// RUN: not tenure check --sarif /dev/full -- %t kernel 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// RUN: mkdir -p %t.d && not tenure check --findings %t.d/findings \
// RUN:   -- sh -c 'rm -r %t.d; %t kernel' 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// RUN: not env TENURE_CHECKS=1 TENURE_SARIF=/dev/full %launch -- %t kernel 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNWRITTEN
// UNWRITTEN: error: cannot write

#include <string.h>

int main(int argc, char** argv) {
  int value = 0;
  if (strcmp(argv[argc - 1], "map") == 0) {
#pragma omp target data map(alloc : value)
    value = 0;
  }
  if (strcmp(argv[argc - 1], "kernel") == 0) {
#pragma omp target
    {
    }
  }
  return value;
}
