#include <hip/hip_runtime.h>

#include "expect.h"

#define OK(call) EXPECT_EQ(call, hipSuccess)

constexpr int kCount = 256;

__device__ int amount;

__global__ void add(int* values) { values[threadIdx.x] += amount; }

__global__ void reverse(int* values, bool has_barrier) {
  __shared__ int copy[kCount];
  copy[threadIdx.x] = values[threadIdx.x];
  if (has_barrier)
    __syncthreads();
  values[threadIdx.x] = copy[kCount - 1 - threadIdx.x];
}

int main() {
  int own[kCount], ten = 10, *values, *pinned, *managed;
  for (int i = 0; i < kCount; ++i)
    own[i] = i;
  hipStream_t first, second;
  hipEvent_t added;
  OK(hipStreamCreate(&first));
  OK(hipStreamCreateWithPriority(&second, hipStreamNonBlocking, -1));
  OK(hipEventCreate(&added));
  OK(hipMalloc(&values, sizeof own));
  OK(hipHostMalloc(&pinned, sizeof own));
  OK(hipMallocManaged(&managed, sizeof own));
  OK(hipMemcpy(values, own, sizeof own, hipMemcpyHostToDevice));
  OK(hipMemcpyToSymbol(amount, &ten, sizeof ten));

  add<<<1, kCount, 0, first>>>(values);
  OK(hipEventRecord(added, first));
  OK(hipStreamWaitEvent(second, added, 0));
  reverse<<<1, kCount, 0, second>>>(values, true);
  OK(hipMemcpyAsync(pinned, values, sizeof own, hipMemcpyDeviceToHost, second));
  OK(hipStreamSynchronize(second));
  EXPECT_EQ(pinned[5], 260);

  // Four elements from each of three rows of sixteen.
  OK(hipMemcpy2D(pinned, 16, values, 64, 16, 3, hipMemcpyDeviceToHost));
  EXPECT_EQ(pinned[9], 265 - 33);

  OK(hipMemset(managed, 0, sizeof own));
  add<<<1, kCount>>>(managed);
  OK(hipDeviceSynchronize());
  EXPECT_EQ(managed[7], 10);

  // HIP compiles a kernel of its own for this.
  OK(hipMemset(values, 1, sizeof own));
  OK(hipMemcpy(own, values, sizeof own, hipMemcpyDeviceToHost));
  EXPECT_EQ(own[kCount - 1], 0x01010101);

  reverse<<<1, kCount>>>(values, false);
  OK(hipFree(values));
  fputs("all results are right\n", stderr);
}
