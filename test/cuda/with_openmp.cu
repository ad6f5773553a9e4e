// OpenMP and CUDA share a context and its memory. What one does is ordered with the other only by
// the waits that the program has.
// REQUIRES: cublas-header
// RUN: %cc -x c %s -x none -I%{cache}/cuda/include -L%{cache}/cuda/lib64 -lcudart -lcublas -o %t
// RUN: %clean %t

// RUN: not tenure check -- %t without_synchronize 2>&1 | FileCheck %s --check-prefixes=RACE
// RUN: not tenure check -- %t without_taskwait 2>&1 | FileCheck %s --check-prefixes=RACE
// RACE: error: race: {{.*}}x[
// RACE: cublasDscal {{reads|writes}} it
// RACE: try: OpenMP has streams of its own: wait for CUDA's work with cudaStreamSynchronize

// RUN: not tenure check -- %t fetched_early 2>&1 | FileCheck %s --check-prefixes=COPY
// COPY: error: race: a kernel writes x[0] while a copy reads it
// COPY: try: OpenMP has streams of its own

// RUN: not tenure check -- %t too_long 2>&1 | FileCheck %s --check-prefixes=LONG
// LONG: error: out-of-bounds: {{.*}}read of 520 bytes
// LONG-NEXT: in cublasDscal

// RUN: not tenure check -- %t unset 2>&1 | FileCheck %s --check-prefixes=UNSET
// UNSET: error: uninitialized: x[0] is used
// UNSET-NEXT: in cublasDscal

// RUN: not tenure check --strict -- %t backwards 2>&1 | FileCheck %s --check-prefixes=INVALID
// INVALID: warning: invalid-call: it fails with CUBLAS_STATUS_INVALID_VALUE
// INVALID-NEXT: in cublasDgemv

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <omp.h>
#include <string.h>

#include "expect.h"

enum { kCount = 64 };

int main(int argc, char** argv) {
  const char* const fault = argc > 1 ? argv[1] : "";
  double x[kCount], *own, two = 2, sum = 0;
  cublasHandle_t handle;
  EXPECT_EQ(cublasCreate(&handle), 0);
  EXPECT_EQ(cudaMalloc((void**)&own, sizeof x), 0);

#pragma omp target data map(from : x)
  {
    if (strcmp(fault, "unset") != 0) {
#pragma omp target teams distribute parallel for nowait
      for (int i = 0; i < kCount; ++i)
        x[i] = i;
    }
    if (strcmp(fault, "without_taskwait") == 0) {
      usleep(200000);  // That the region has long ended must not hide the race.
    } else {
#pragma omp taskwait
    }
#pragma omp target data use_device_addr(x)
    {
      cublasDscal(handle, kCount + (strcmp(fault, "too_long") == 0), &two, x, 1);
      if (strcmp(fault, "backwards") == 0)
        cublasDgemv(handle, CUBLAS_OP_N, -1, 1, &two, x, 1, x, 1, &two, own, 1);
    }
    if (strcmp(fault, "fetched_early") == 0) {
#pragma omp target update from(x)
    }
    if (strcmp(fault, "without_synchronize") != 0)
      cudaDeviceSynchronize();
#pragma omp taskwait
#pragma omp target teams distribute parallel for is_device_ptr(own)
    for (int i = 0; i < kCount; ++i)
      own[i] = x[i] + 1;
    cudaDeviceSynchronize();
  }

  // The end of a mapping does not wait for cuBLAS either, whether or not that has run by then.
  // RUN: not tenure check -- %t unmapped_early 2>&1 | FileCheck %s --check-prefixes=EARLY
  // RUN: not tenure check -- %t unmapped_later 2>&1 | FileCheck %s --check-prefixes=EARLY
  // EARLY: error: use-after-unmap: {{.*}}x
  if (strstr(fault, "unmapped") != NULL) {
#pragma omp target data map(to : x) use_device_addr(x)
    {
      cublasDaxpy(handle, kCount, &two, x, 1, own, 1);
      usleep(strcmp(fault, "unmapped_later") == 0 ? 200000 : 0);
    }
  }

  // cuBLAS in a stream of OpenMP's, which the end of the interop waits for.
  omp_interop_t interop = omp_interop_none;
#pragma omp interop init(targetsync : interop)
  cublasSetStream(handle, omp_get_interop_ptr(interop, omp_ipr_targetsync, NULL));
  cublasDscal(handle, kCount, &two, own, 1);
#pragma omp interop destroy(interop)
#pragma omp target teams distribute parallel for is_device_ptr(own) reduction(+ : sum)
  for (int i = 0; i < kCount; ++i)
    sum += own[i];

  EXPECT(*fault != 0 || (x[3] == 6 && sum == 2 * kCount * kCount));
  EXPECT_EQ(cublasDestroy(handle), 0);
  EXPECT_EQ(cudaFree(own), 0);
}
