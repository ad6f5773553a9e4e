// OMP_TARGET_OFFLOAD, and what a run says when no image fits.
// REQUIRES: clang-19
// RUN: %compile && %run %t | FileCheck %s --check-prefix=DEVICE
// RUN: env OMP_TARGET_OFFLOAD=' Disabled' %launch -- %t 2>&1 | FileCheck %s --check-prefix=HOST
// RUN: env OMP_TARGET_OFFLOAD=often %launch -- %t 2>&1 | FileCheck %s --check-prefixes=BAD,DEVICE
// BAD: ignoring OMP_TARGET_OFFLOAD="often": expected one of default, mandatory, disabled
// DEVICE: region 1, false if clause 0, host's number 0
// HOST-NOT: tenure
// HOST: region 0, false if clause 0, host's number 0
//
// RUN: %offload-cc 19 gfx906 -O2 %s -o %t.other
// RUN: not --crash %launch -- %t.other 2>&1 | FileCheck %s --check-prefix=MANDATORY
// MANDATORY: OMP_TARGET_OFFLOAD is mandatory, but the target region has no device: no image of
// MANDATORY-NEXT: amdgpu plugin: {{.+}}
// RUN: env OMP_TARGET_OFFLOAD=default %launch -- %t.other 2>&1 \
// RUN:   | FileCheck %s --check-prefix=%if amd %{MISFIT%} %else %{HOST%}
// MISFIT: warning: no image of {{.*}} fits a device here:
// MISFIT-NEXT: gfx906{{.*}}gfx90a
// MISFIT-NEXT: region 0

#include <omp.h>
#include <stdio.h>

static int offloads(int condition, int device) {
  int fell_back = 0;
#pragma omp target map(to : fell_back) if (condition) device(device)
  fell_back = 1;
  return !fell_back;
}

int main(void) {
  printf("region %d, false if clause %d, host's number %d\n", offloads(1, 0), offloads(0, 0),
         offloads(1, omp_get_initial_device()));
}
