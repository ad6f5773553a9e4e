// LLVM's extensions: dynamic shared memory, and the routines of <ompx.h> for bare kernels. Those
// have not set up the runtime, so nothing here uses its state.

#include "gpu.h"

using namespace tenure;

/// The launch decides its size.
extern "C" __attribute__((address_space(3), aligned(16))) char __tenure_dynamic_shared[];

TENURE_ENTRY void* llvm_omp_target_dynamic_shared_alloc() { return (void*)__tenure_dynamic_shared; }
TENURE_ENTRY void* llvm_omp_get_dynamic_shared() { return (void*)__tenure_dynamic_shared; }
TENURE_ENTRY void* __kmpc_get_dynamic_shared() { return (void*)__tenure_dynamic_shared; }

TENURE_ENTRY i32 ompx_thread_id(i32 axis) { return gpu::thread_id(axis); }
TENURE_ENTRY i32 ompx_block_id(i32 axis) { return gpu::block_id(axis); }
TENURE_ENTRY i32 ompx_block_dim(i32 axis) { return gpu::block_size(axis); }
TENURE_ENTRY i32 ompx_grid_dim(i32 axis) { return gpu::block_count(axis); }

TENURE_ENTRY void ompx_sync_block(i32 /*order*/) { gpu::sync_block(); }
TENURE_ENTRY void ompx_sync_block_acq_rel() { gpu::sync_block(); }
TENURE_ENTRY void ompx_sync_block_divergent(i32 /*order*/) { gpu::sync_block_anywhere(); }

TENURE_ENTRY gpu::Lanes ompx_ballot_sync(gpu::Lanes among, i32 holds) {
  return gpu::lanes_where(among, holds != 0);
}

TENURE_ENTRY u32 ompx_shfl_down_sync_i(gpu::Lanes among, u32 value, u32 distance, u32 width) {
  const u32 lane = gpu::lane_id();
  return gpu::read_lane(among, value, lane % width + distance < width ? lane + distance : lane);
}
TENURE_ENTRY u64 ompx_shfl_down_sync_l(gpu::Lanes among, u64 value, u32 distance, u32 width) {
  const u64 low = ompx_shfl_down_sync_i(among, value, distance, width);
  return u64{ompx_shfl_down_sync_i(among, value >> 32, distance, width)} << 32 | low;
}
TENURE_ENTRY float ompx_shfl_down_sync_f(gpu::Lanes among, float value, u32 distance, u32 width) {
  return __builtin_bit_cast(
      float, ompx_shfl_down_sync_i(among, __builtin_bit_cast(u32, value), distance, width));
}
TENURE_ENTRY double ompx_shfl_down_sync_d(gpu::Lanes among, double value, u32 distance, u32 width) {
  return __builtin_bit_cast(
      double, ompx_shfl_down_sync_l(among, __builtin_bit_cast(u64, value), distance, width));
}
