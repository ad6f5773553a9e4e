// A launch in CUDA syntax gets its whole shape, and arguments whose sizes do not tell their places.
// clang 20 lists such kernels in a section that its own linker wrapper does not register.
// REQUIRES: gpu && clang-21-or-later
// RUN: %compile -foffload-via-llvm && %run %t

#include "expect.h"

extern "C" void* llvm_omp_target_alloc_shared(size_t bytes, int device);
extern "C" void llvm_omp_target_free_shared(void* block, int device);

struct Pair {
  int first;
  int second;
};

__global__ void add(int one, Pair pair, int* total, char last) {
  __scoped_atomic_fetch_add(total, one + pair.first * pair.second + last, __ATOMIC_RELAXED,
                            __MEMORY_SCOPE_DEVICE);
}

static dim3 extents(unsigned x, unsigned y, unsigned z) {
  dim3 result(x);
  result.y = y;
  result.z = z;
  return result;
}

int main() {
  int* total = static_cast<int*>(llvm_omp_target_alloc_shared(sizeof(int), 0));
  *total = 0;
  add<<<extents(2, 3, 2), extents(4, 2, 2)>>>(1, {10, 20}, total, 4);
  EXPECT_EQ(*total, 192 * 205);
  llvm_omp_target_free_shared(total, 0);
}
