// What kernels can do, from nvcc.
// RUN: %nvcc %s -o %t && %clean %t | FileCheck %s
// CHECK: block 1, thread 2: 0.5

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cuda/atomic>
// The barriers of CUDA 12.1 need this, and do not include it.
#include <new>
// It must come after that.
#include <cuda/barrier>

#include "cuda_test.h"

namespace cg = cooperative_groups;

__constant__ float weights[4];
__device__ int counter = 5;
__managed__ int total = 7;

template <class T, int kFactor>
__global__ void reverse(T* values) {
  extern __shared__ char room[];
  T* const copy = reinterpret_cast<T*>(room);
  copy[threadIdx.x] = threadIdx.x;
  __syncthreads();
  values[threadIdx.x] = kFactor * copy[blockDim.x - 1 - threadIdx.x];
}

__global__ void use_variables() {
  if (blockIdx.x == 1 && threadIdx.x == 2)
    printf("block %d, thread %d: %g\n", blockIdx.x, threadIdx.x, weights[threadIdx.x]);
  atomicAdd(&counter, 1);
  atomicAdd_system(&total, 2);
}

__global__ void use_groups(int* results) {
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  const int sum = cg::reduce(tile, int(threadIdx.x), cg::plus<int>());
  const int odd = __popc(__ballot_sync(~0U, threadIdx.x % 2));
  results[threadIdx.x] = sum + odd + __shfl_xor_sync(~0U, int(threadIdx.x), 1);
}

/// The second block reads what the first has published.
__global__ void hand_over(int* flag, int* data) {
  cuda::atomic_ref<int, cuda::thread_scope_device> is_ready(*flag);
  if (blockIdx.x == 0) {
    data[0] = 41;
    is_ready.store(1, cuda::memory_order_release);
  } else {
    while (is_ready.load(cuda::memory_order_acquire) == 0) {
    }
    data[1] = data[0] + 1;
  }
}

/// The same as it was written before libcu++.
__global__ void hand_over_by_volatile(volatile int* flag, int* data) {
  if (blockIdx.x == 0) {
    data[0] = 51;
    __threadfence();
    *flag = 2;
  } else {
    while (*flag != 2) {
    }
    data[1] = data[0] + 1;
  }
}

/// The last block to finish reads what all have written, as in CUDA's guide. Each also takes a
/// lock.
__global__ void count_blocks(unsigned* ticket, int* lock, volatile int* data) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  data[0] += 1;
  __threadfence();
  *static_cast<volatile int*>(lock) = 0;

  data[1 + blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicInc(ticket, gridDim.x) == gridDim.x - 1) {
    data[0] += data[1] + data[2] + data[3];
    *ticket = 0;
  }
}

__global__ void use_barrier(int* values) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ alignas(16) int copy[64];
  const auto block = cg::this_thread_block();
  if (threadIdx.x == 0)
    init(&barrier, blockDim.x);
  block.sync();
  cuda::memcpy_async(block, copy, values, cuda::aligned_size_t<16>(sizeof copy), barrier);
  for (int round = 0; round < 3; ++round) {
    barrier.arrive_and_wait();
    const int next = copy[(threadIdx.x + 1) % 64];
    barrier.wait(barrier.arrive());
    copy[threadIdx.x] = next;
  }
  values[threadIdx.x] = copy[threadIdx.x];
}

int main() {
  int* values;
  OK(cudaMalloc(&values, 64 * sizeof(double)));
  reverse<double, 3><<<1, 64, 64 * sizeof(double)>>>(reinterpret_cast<double*>(values));
  EXPECT_EQ(fetch(reinterpret_cast<double*>(values)), 189);
  reverse<int, 2><<<1, 64, 64 * sizeof(int)>>>(values);
  use_barrier<<<1, 64>>>(values);
  EXPECT_EQ(fetch(values + 10), 2 * (63 - 13));

  const float given[] = {0, 0.25, 0.5, 0.75};
  OK(cudaMemcpyToSymbol(weights, given, sizeof given));
  total += 1;
  use_variables<<<2, 4>>>();
  int count;
  OK(cudaMemcpyFromSymbol(&count, counter, sizeof count));
  EXPECT_EQ(count, 13);
  EXPECT_EQ(total, 24);

  // Each device has its own __device__ variables, and all share the managed ones.
  OK(cudaSetDevice(1));
  use_variables<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&count, counter, sizeof count));
  EXPECT_EQ(count, 6);
  EXPECT_EQ(total, 26);
  OK(cudaSetDevice(0));

  use_groups<<<1, 32>>>(values);
  EXPECT_EQ(fetch(values + 20), 376 + 16 + 21);

  OK(cudaMemset(values, 0, sizeof(int)));
  hand_over<<<2, 1>>>(values, values + 1);
  EXPECT_EQ(fetch(values + 2), 42);
  hand_over_by_volatile<<<2, 1>>>(values, values + 1);
  EXPECT_EQ(fetch(values + 2), 52);
  OK(cudaMemset(values, 0, 3 * sizeof(int)));
  count_blocks<<<3, 1>>>(reinterpret_cast<unsigned*>(values), values + 1, values + 2);
  EXPECT_EQ(fetch(values + 2), 6);

  // A reset frees the memory, and gives the variables their first values.
  OK(cudaDeviceReset());
  EXPECT_EQ(total, 7);
  OK(cudaMemcpyFromSymbol(&count, counter, sizeof count));
  EXPECT_EQ(count, 5);
}
