// Pinned and managed memory can be used from both sides without a map.
// LLVM 16's CUDA plugin gives pinned memory to cuMemFree, which the driver refuses.
// RUN: %compile
// RUN: %if nvidia && stock && clang-16 %{ env TENURE_SIM_MISTAKE_STATUS=0 %} %run %t
// LLVM 16's own AMDGPU plugins have no managed memory.
// UNSUPPORTED: amd && stock && clang-16

#include <omp.h>

#include "expect.h"

void* llvm_omp_target_alloc_host(size_t bytes, int device);
void* llvm_omp_target_alloc_shared(size_t bytes, int device);
void llvm_omp_target_free_host(void* memory, int device);
void llvm_omp_target_free_shared(void* memory, int device);

int main(void) {
  int* pinned = llvm_omp_target_alloc_host(64 * sizeof(int), 0);
  int* managed = llvm_omp_target_alloc_shared(64 * sizeof(int), 0);
  EXPECT(pinned && managed);
  for (int i = 0; i < 64; ++i)
    pinned[i] = i;
#pragma omp target teams distribute parallel for is_device_ptr(pinned, managed) device(0)
  for (int i = 0; i < 64; ++i)
    managed[i] = pinned[i]++ * 3;
  for (int i = 0; i < 64; ++i) {
    EXPECT_EQ(pinned[i], i + 1);
    EXPECT_EQ(managed[i], i * 3);
  }
#if __clang_major__ >= 16
  llvm_omp_target_free_host(pinned, 0);
  llvm_omp_target_free_shared(managed, 0);
#else
  omp_target_free(pinned, 0);
  omp_target_free(managed, 0);
#endif
}
