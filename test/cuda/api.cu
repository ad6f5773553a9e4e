// The runtime's functions, from each compiler and toolkit, and with each default stream.
// RUN: %nvcc %s -o %t && %clean %t
// RUN: tenure run --sim nvidia -- %t errors 2>&1 | FileCheck %s
// RUN: %nvcc --default-stream per-thread %s -o %t.own && %clean %t.own
// RUN: %if cuda-12 %{ %nvcc-12 %s -o %t.12 && %clean %t.12 %}
// clang wants one of cuRAND's headers, which that toolkit lacks.
// RUN: mkdir -p %t.include && touch %t.include/curand_mtgp32_kernel.h
// RUN: %if cuda-12 %{ %{cache}/llvm-22/bin/clang++ -w -O1 --cuda-path=%{cache}/cuda-12 \
// RUN:   --offload-arch=sm_80 --cuda-include-ptx=all -I%S/Inputs -I%S/../constructs/Inputs %s \
// RUN:   -I%t.include -L%{cache}/cuda-12/lib64 -lcudart -o %t.clang && %clean %t.clang %}

#include <cassert>
#include <cstring>
#include <thread>

#include "cuda_test.h"

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }

__global__ void wait_for(volatile int* flag) {
  while (*flag == 0) {
  }
}

__global__ void insist(int value) { assert(value == 1); }

static void devices() {
  int count, device, processors;
  OK(cudaGetDeviceCount(&count));
  EXPECT_EQ(count, 2);
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 1));
  OK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 1));
  EXPECT(strcmp(properties.name, "Tenure software GPU (sm_80)") == 0);
  EXPECT_EQ(properties.multiProcessorCount, processors);
  EXPECT_EQ(properties.sharedMemPerBlockOptin, 163 << 10);

  OK(cudaSetDevice(1));
  std::thread([&] { OK(cudaGetDevice(&device)); }).join();
  EXPECT_EQ(device, 0);
  int *first, *second;
  OK(cudaMalloc(&second, sizeof(int)));
  OK(cudaMemset(second, 1, sizeof(int)));
  OK(cudaSetDevice(0));
  OK(cudaMalloc(&first, sizeof(int)));
  OK(cudaMemcpyPeer(first, 0, second, 1, sizeof(int)));
  EXPECT_EQ(fetch(first), 0x01010101);
  OK(cudaDeviceEnablePeerAccess(1, 0));
  add<<<1, 1>>>(second, 1);
  EXPECT_EQ(fetch(second), 0x01010102);
  OK(cudaFree(first));
  OK(cudaFree(second));
}

static cudaMemoryType type_of(const void* address) {
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, address));
  return attributes.type;
}

static void memory() {
  int own[4][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}};
  int *pinned, *managed, *rows, *brief;
  size_t pitch;
  OK(cudaMallocHost(&pinned, sizeof own));
  OK(cudaMallocManaged(&managed, sizeof own));
  OK(cudaMallocPitch(&rows, &pitch, sizeof own[0], 4));
  EXPECT(type_of(own) == cudaMemoryTypeUnregistered && type_of(pinned) == cudaMemoryTypeHost &&
         type_of(managed) == cudaMemoryTypeManaged && type_of(rows) == cudaMemoryTypeDevice);

  OK(cudaMemcpy2D(rows, pitch, own, sizeof own[0], sizeof own[0], 4, cudaMemcpyHostToDevice));
  EXPECT_EQ(fetch(rows + 2 * pitch / sizeof(int) + 1), 8);
  OK(cudaMemset2D(rows, pitch, 0, sizeof(int), 4));
  // The last two elements of the second row, in each of two layers of two rows.
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(rows, pitch, 3, 2);
  copy.srcPos = make_cudaPos(sizeof(int), 1, 0);
  copy.dstPtr = make_cudaPitchedPtr(pinned, 2 * sizeof(int), 2, 1);
  copy.extent = make_cudaExtent(2 * sizeof(int), 1, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&copy));
  EXPECT(pinned[0] == 5 && pinned[1] == 6 && pinned[2] == 11 && pinned[3] == 12);
  EXPECT_EQ(fetch(rows + pitch / sizeof(int)), 0);

  OK(cudaMallocAsync(&brief, sizeof(int), 0));
  OK(cudaMemcpyAsync(brief, pinned, sizeof(int), cudaMemcpyDefault));
  add<<<1, 1>>>(brief, 1);
  OK(cudaMemcpyAsync(managed, brief, sizeof(int), cudaMemcpyDefault));
  OK(cudaFreeAsync(brief, 0));
  OK(cudaStreamSynchronize(0));
  EXPECT_EQ(*managed, 6);

  OK(cudaHostRegister(own, sizeof own, cudaHostRegisterMapped));
  OK(cudaHostGetDevicePointer(&brief, own, 0));
  add<<<1, 3>>>(brief, 10);
  OK(cudaDeviceSynchronize());
  EXPECT_EQ(own[0][2], 13);
  OK(cudaHostUnregister(own));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(managed));
  OK(cudaFree(rows));
}

static void streams() {
  cudaStream_t blocking, apart;
  cudaEvent_t start, end;
  int *flag, *value;
  OK(cudaStreamCreate(&blocking));
  OK(cudaStreamCreateWithPriority(&apart, cudaStreamNonBlocking, -1));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaMallocHost(&flag, sizeof(int)));
  OK(cudaMallocManaged(&value, sizeof(int)));
  *flag = *value = 0;

  OK(cudaEventRecord(start, blocking));
  wait_for<<<1, 1, 0, blocking>>>(flag);
  add<<<1, 1, 0, blocking>>>(value, 1);
  OK(cudaEventRecord(end, blocking));
  OK(cudaStreamQuery(apart));
  OK(cudaStreamQuery(cudaStreamPerThread));
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  OK(cudaStreamQuery(0));
#else
  EXPECT_EQ(cudaStreamQuery(0), cudaErrorNotReady);
#endif
  EXPECT_EQ(cudaStreamQuery(cudaStreamLegacy), cudaErrorNotReady);
  OK(cudaGetLastError());

  OK(cudaStreamWaitEvent(apart, end));
  OK(cudaLaunchHostFunc(apart, [](void* at) { *static_cast<int*>(at) *= 10; }, value));
  add<<<1, 1, 0, apart>>>(value, 2);
  const auto callback = [](cudaStream_t, cudaError_t status, void* at) {
    *static_cast<int*>(at) += status == cudaSuccess ? 100 : 0;
  };
  OK(cudaStreamAddCallback(apart, callback, value, 0));
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  OK(cudaStreamSynchronize(apart));
  EXPECT_EQ(*value, 112);
  float milliseconds = -1;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  EXPECT(milliseconds > 0);

  OK(cudaStreamDestroy(blocking));
  OK(cudaStreamDestroy(apart));
  OK(cudaEventDestroy(start));
  OK(cudaEventDestroy(end));
  OK(cudaFreeHost(flag));
  OK(cudaFree(value));
}

static void occupancy() {
  int blocks, threads;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 32, 40 << 10));
  EXPECT_EQ(blocks, 4);
  size_t bytes;
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, add, 4, 32));
  EXPECT_EQ(bytes, 40 << 10);
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add));
  EXPECT_EQ(threads, 1024);
}

static void errors() {
  // These are forgotten once they have been asked for.
  insist<<<1, 2048>>>(1);
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidConfiguration);
  std::thread([] { OK(cudaGetLastError()); }).join();
  OK(cudaDeviceSynchronize());
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidConfiguration);
  OK(cudaGetLastError());
  void* address;
  EXPECT_EQ(cudaMalloc(&address, size_t{1} << 40), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaSetDevice(2), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaMemcpyToSymbol(&address, &address, 1), cudaErrorInvalidSymbol);
  insist<<<1, 1, 60 << 10>>>(1);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(insist, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 << 10));
  insist<<<1, 1, 60 << 10>>>(1);
  OK(cudaGetLastError());

  // A kernel's fault stays until the device is reset.
  // CHECK: api.cu:[[#]]: assertion `value == 1' failed
  // CHECK-NEXT: in kernel insist(int), block 0, thread 0
  insist<<<1, 1>>>(0);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorAssert);
  EXPECT_EQ(cudaGetLastError(), cudaErrorAssert);
  EXPECT_EQ(cudaGetLastError(), cudaErrorAssert);
  EXPECT_EQ(cudaMalloc(&address, 1), cudaErrorAssert);
  OK(cudaDeviceReset());
  cudaGetLastError();
  insist<<<1, 1>>>(1);
  OK(cudaDeviceSynchronize());
  OK(cudaGetLastError());
  // CHECK: cudaErrorAssert: device-side assert triggered
  printf("%s: %s\n", cudaGetErrorName(cudaErrorAssert), cudaGetErrorString(cudaErrorAssert));
}

int main(int argc, char**) {
  if (argc > 1)
    return errors(), 0;
  devices();
  memory();
  streams();
  occupancy();
}
