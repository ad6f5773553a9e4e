// Findings speak CUDA, and `tenure check` builds the file.
// RUN: env CUDA_PATH=%{cache}/cuda not tenure check %s 2>&1 | FileCheck %s

#include <cuda_runtime.h>

// CHECK: error: race: one thread writes partial[{{[0-9]+}}] while another reads it
// CHECK-NEXT: in kernel void sum<float>(float*)
// CHECK-NEXT: findings.cu:[[#@LINE+7]]:{{[0-9]+}}: block 0, thread {{[0-9]+}} reads it
// CHECK: try: put __syncthreads() between the two
template <class T>
__global__ void sum(T* values) {
  __shared__ T partial[64];
  partial[threadIdx.x] = threadIdx.x;
  if (threadIdx.x >= 32)
    values[threadIdx.x] = partial[threadIdx.x - 32];
}

// An intrinsic is inlined from a header, and the finding has the line of its call.
// CHECK: error: race: two blocks {{.*}}count
// CHECK: findings.cu:[[#@LINE+3]]:{{[0-9]+}}: block {{[01]}}, thread 0 atomically updates it
// CHECK: try: an atomic with the scope of a block
__device__ int count;
__global__ void too_narrow() { atomicAdd_block(&count, 1); }

// Neither atomics without a fence nor volatile give order.
// CHECK: error: race: one block writes message while another reads it
// CHECK: try: if a flag or a lock is to order them, it needs __threadfence()
__device__ int flag;
__device__ volatile int message;
__global__ void without_fence(float* result) {
  if (blockIdx.x == 0) {
    message = 1;
    atomicExch(&flag, 1);
  } else {
    while (atomicAdd(&flag, 0) == 0) {
    }
    *result = message;
  }
}

// The first holder of a lock lacks the fence that it would need had it come second.
// CHECK: error: race: two blocks write guarded
__device__ int lock, guarded;
__global__ void take_lock() {
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  if (blockIdx.x != 0)
    __threadfence();
  guarded = blockIdx.x;
  __threadfence();
  atomicExch(&lock, 0);
}

__global__ void fill(float* values) { values[threadIdx.x] = 1; }
__global__ void twice(float* values) { values[threadIdx.x] *= 2; }

int main() {
  float *values, *fresh, *other, own[64];
  cudaMalloc(&values, sizeof own);
  sum<<<1, 64>>>(values);
  too_narrow<<<2, 1>>>();
  without_fence<<<2, 1>>>(values);
  take_lock<<<2, 1>>>();

  // CHECK: error: out-of-bounds: values[64] lies outside the 256 bytes of values
  // CHECK: by block 0, thread 64
  // CHECK: try: compare the index or the size with what was allocated
  fill<<<1, 65>>>(values);
  // CHECK: error: host-memory:
  // CHECK: try: give the GPU memory from cudaMalloc
  twice<<<1, 1>>>(own);

  // CHECK: error: uninitialized: fresh[0] is used
  // CHECK: findings.cu:[[#@LINE+1]]:{{[0-9]+}}: it is allocated
  cudaMalloc(&other, 4); cudaMalloc(&fresh, sizeof own); cudaFree(other);
  twice<<<1, 64>>>(fresh);
  cudaDeviceSynchronize();

  // CHECK: error: race: {{.*}} kernel
  // CHECK: try: put both in one stream, or {{.*}} cudaStreamWaitEvent
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  fill<<<1, 64, 0, first>>>(values);
  twice<<<1, 64, 0, second>>>(values);
  cudaDeviceSynchronize();

  // CHECK: error: race: a kernel writes {{.*}} while a copy reads it
  // CHECK: findings.cu:[[#@LINE+2]]:{{[0-9]+}}: `cudaMemcpyAsync` reads it
  fill<<<1, 64, 0, first>>>(fresh);
  cudaMemcpyAsync(own, fresh, sizeof own, cudaMemcpyDeviceToHost, second);
  cudaDeviceSynchronize();

  // CHECK: warning: invalid-call: it fails with cudaErrorInvalidConfiguration
  // CHECK-NEXT: in the launch of kernel fill(float*) with <<<(1, 1, 1), (2048, 1, 1), 0>>>
  // CHECK-NEXT: findings.cu:[[#@LINE+1]]:{{[0-9]+}}: the program makes the call
  fill<<<1, 2048>>>(values);

  // CHECK: error: double-free:
  // CHECK-NEXT: in cudaFree
  cudaFree(values);
  cudaFree(values);

  // CHECK-DAG: warning: leak: {{.*}}256 {{.*}} from cudaMalloc
  // CHECK-DAG: warning: leak: a stream from cudaStreamCreate is never destroyed
  // CHECK-DAG: warning: leak: an event from cudaEventCreate is never destroyed
  cudaEvent_t event;
  cudaEventCreate(&event);
  cudaStreamDestroy(first);
}
// CHECK: checked 10 kernels: 10 errors ({{.*}}), 4 warnings
