// With separate compilation, device code calls and names what another file defines.
// RUN: %nvcc -arch=sm_80 -rdc=true %s %S/Inputs/other_file.cu -o %t && %clean %t

#include "cuda_test.h"

static __device__ int own = 3;
extern __device__ int shared_by_files;
__device__ int from_other_file(int value);
void step_in_other_file(int* value);

static __global__ void step(int* value) { *value = from_other_file(own) + shared_by_files; }

int main() {
  int* value;
  OK(cudaMalloc(&value, sizeof *value));
  step<<<1, 1>>>(value);
  step_in_other_file(value);
  EXPECT_EQ(fetch(value), 246);
  OK(cudaFree(value));
}
