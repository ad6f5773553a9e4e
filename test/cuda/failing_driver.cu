// Whichever call of the driver fails, the program is told, and nothing crashes or hangs.
// RUN: %nvcc %s -o %t && %{python} %S/Inputs/fail_each_call.py %t

#include <cuda_runtime.h>

#include <cstdio>

__device__ int amount;

__global__ void add(int* value) { *value += amount; }

#define TRY(call)            \
  if ((call) != cudaSuccess) \
  return cudaDeviceReset(), 2

int main() {
  cudaDeviceProp properties;
  cudaStream_t stream;
  cudaEvent_t event;
  int *value, *result, two = 2;
  TRY(cudaGetDeviceProperties(&properties, 0));
  TRY(cudaMalloc(&value, sizeof(int)));
  TRY(cudaMallocHost(&result, sizeof(int)));
  TRY(cudaStreamCreate(&stream));
  TRY(cudaEventCreate(&event));
  TRY(cudaMemcpyToSymbol(amount, &two, sizeof two));
  TRY(cudaMemset(value, 0, sizeof(int)));
  add<<<1, 1, 0, stream>>>(value);
  TRY(cudaGetLastError());
  TRY(cudaMemcpyAsync(result, value, sizeof(int), cudaMemcpyDeviceToHost, stream));
  TRY(cudaEventRecord(event, stream));
  TRY(cudaEventSynchronize(event));
  printf("%d\n", *result);
  TRY(cudaFree(value));
  TRY(cudaDeviceReset());
}
