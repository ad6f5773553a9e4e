// Maps use the host's memory in place on an APU with XNACK, and on another GPU only on request.
// REQUIRES: clang-16 || clang-18
// RUN: %offload-cc 19 gfx942 -O2 %s -o %t.942
// DEFINE: %{on} = tenure run --sim amd --runtime tenure %t.942
// RUN: TENURE_SIM_AMD_ARCH=mi300a HSA_XNACK=1 %{on} | FileCheck %s --check-prefix=IN-PLACE
// RUN: TENURE_SIM_AMD_ARCH=mi300a %{on} | FileCheck %s --check-prefix=COPIED
// RUN: TENURE_SIM_AMD_ARCH=gfx942 HSA_XNACK=1 %{on} | FileCheck %s --check-prefix=COPIED
// RUN: TENURE_SIM_AMD_ARCH=gfx942 OMPX_APU_MAPS=1 %{on} | FileCheck %s --check-prefix=COPIED
// RUN: TENURE_SIM_AMD_ARCH=gfx942:xnack+ OMPX_APU_MAPS=1 %{on} | FileCheck %s -check-prefix=IN-PLACE

// libomptarget asks its plugins from 18 on.
// RUN: %if clang-18 %{ %compile && HSA_XNACK=1 OMPX_APU_MAPS=1 %run %t \
// RUN:   | FileCheck %s --check-prefix=IN-PLACE %} %else %{ true %}

// IN-PLACE: in place, on the GPU
// COPIED: copied, on the GPU

#include <omp.h>
#include <stdint.h>
#include <stdio.h>

int main(void) {
  uintptr_t seen[2] = {0, 1};
#pragma omp target map(tofrom : seen)
  seen[0] = (uintptr_t)seen, seen[1] = omp_is_initial_device();
  printf("%s, on the %s\n", seen[0] == (uintptr_t)seen ? "in place" : "copied",
         seen[1] ? "host" : "GPU");
}
