// What the software GPU cannot run is named once, and fails both a run and a check.

// RUN: %nvcc -c %s -o %t.o && %nvcc %t.o -o %t
// RUN: not tenure run --sim nvidia -- %t 2>&1 | FileCheck %s
// RUN: not tenure check -- %t 2>&1 | FileCheck %s --check-prefixes=CHECK,SUMMARY
// CHECK: unsupported: the software GPU does not support cudaGraphCreate
// CHECK-NOT: support cudaGraphCreate
// CHECK: unsupported: kernel sample({{.*}}) cannot run: {{.*}} the instruction tex.1d
// SUMMARY: checked 1 kernel: 2 errors (2 unsupported)

// RUN: %nvcc -cudart static %t.o -o %t.static
// RUN: not tenure check -- %t.static 2>&1 | FileCheck %s --check-prefix=STATIC
// STATIC: .static holds NVIDIA's static libcudart
// STATIC: try: rebuild with nvcc -cudart shared
// STATIC: 1 error (1 unsupported)

// RUN: %nvcc -code=sm_80 %s -o %t.binary
// RUN: not tenure check -- %t.binary 2>&1 | FileCheck %s --check-prefix=BINARY
// BINARY: the kernels of {{.*}}.binary hold no PTX
// BINARY: try: rebuild with nvcc -gencode arch=compute_80,code=compute_80

// RUN: env TENURE_SIM_NVIDIA_ARCH=sm_75 not tenure check -- %t 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: need sm_80, and the software GPU is sm_75
// OLD: try: set TENURE_SIM_NVIDIA_ARCH=sm_80

#include "cuda_test.h"

__global__ void sample(cudaTextureObject_t texture, float* result) {
  *result = tex1Dfetch<float>(texture, 0);
}

__global__ void harmless() {}

int main() {
  cudaGraph_t graph;
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(cudaGraphCreate(&graph, 0), cudaErrorNotSupported);
  EXPECT_EQ(cudaGetLastError(), cudaErrorNotSupported);
  sample<<<1, 1>>>(0, nullptr);
  EXPECT(cudaGetLastError() != cudaSuccess);
  harmless<<<1, 1>>>();
}
