// One process uses the host, CUDA and AMDGPU plugins, and copies between each pair of devices.
// REQUIRES: (clang-16 || clang-18) && cuda-toolkit
// RUN: %offload-cc %{clang} host,sm_80,gfx90a -O2 -I%S/../constructs/Inputs %s -o %t
// RUN: rm -f %t.ours %t.sim
// RUN: tenure run --sim nvidia --sim amd --runtime stock --report %t.ours --sim-report %t.sim %t
// RUN: FileCheck %s --check-prefix=OURS < %t.ours
// RUN: FileCheck %s --check-prefix=SIM < %t.sim

// OURS-DAG: "plugin":"host",{{.*}}"launches":{{[1-9][0-9]*}},"live":0,
// OURS-DAG: "plugin":"cuda",{{.*}}"launches":{{[1-9][0-9]*}},"live":0,
// OURS-DAG: "plugin":"amdgpu",{{.*}}"launches":{{[1-9][0-9]*}},"live":0,
// SIM-DAG: "driver":"cuda",{{.*}}"kernels":{{[1-9].*"live":[{]("[a-z_]+":0,?)*[}]}},"violations":[]
// SIM-DAG: "driver":"hsa",{{.*}}"kernels":{{[1-9].*"live":[{]("[a-z_]+":0,?)*[}]}},"violations":[]

#include <omp.h>

#include "expect.h"

enum { kMostDevices = 16 };

int main(void) {
  const int count = omp_get_num_devices(), host = omp_get_initial_device();
  EXPECT(count >= 5 && count <= kMostDevices);
  long* cells[kMostDevices];
  for (int device = 0; device < count; ++device)
    cells[device] = omp_target_alloc(sizeof(long), device);

  for (int from = 0; from < count; ++from) {
    for (int to = 0; to < count; ++to) {
      if (from == to)
        continue;
      long *source = cells[from], *destination = cells[to], value = 0;
#pragma omp target device(from) is_device_ptr(source)
      *source = 100 * from;
      EXPECT_EQ(omp_target_memcpy(destination, source, sizeof value, 0, 0, to, from), 0);
#pragma omp target device(to) is_device_ptr(destination)
      *destination += to;
      EXPECT_EQ(omp_target_memcpy(&value, destination, sizeof value, 0, 0, host, to), 0);
      EXPECT_EQ(value, 100 * from + to);
    }
  }
  for (int device = 0; device < count; ++device)
    omp_target_free(cells[device], device);
}
