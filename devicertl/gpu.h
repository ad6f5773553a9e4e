#pragma once

// All that differs between NVIDIA's GPUs and AMD's. "Block", "warp" and "lane" are the hardware's
// words; "team" and "thread number" are OpenMP's, and are in team.h.

#include "checking/checking.h"
#include "compiler.h"

/// A variable with a copy for each block, whose first value is undefined.
#define TENURE_IN_BLOCK [[clang::loader_uninitialized]] __attribute__((address_space(3)))

namespace tenure::gpu {

inline constexpr u32 kMostThreads = 1024;

/// A bit for each lane of a warp.
using Lanes = u64;

/// Who must see an atomic operation or a fence.
enum Scope : int {
  kBlock = __MEMORY_SCOPE_WRKGRP,
  kDevice = __MEMORY_SCOPE_DEVICE,
  kSystem = __MEMORY_SCOPE_SYSTEM,
};

#if defined(__AMDGPU__)

/// A lane that spins keeps the other lanes of its warp from running.
inline constexpr bool kLanesRunInLockstep = true;
/// Each call of malloc is a trip to the host.
inline constexpr bool kHeapIsSlow = true;

/// The code generator puts in the processor's. clang has a builtin for it only from 19.
u32 warp_size() __asm__("llvm.amdgcn.wavefrontsize");

inline u32 thread_id(int axis = 0) {
  return axis == 0   ? __builtin_amdgcn_workitem_id_x()
         : axis == 1 ? __builtin_amdgcn_workitem_id_y()
                     : __builtin_amdgcn_workitem_id_z();
}
inline u32 block_id(int axis = 0) {
  return axis == 0   ? __builtin_amdgcn_workgroup_id_x()
         : axis == 1 ? __builtin_amdgcn_workgroup_id_y()
                     : __builtin_amdgcn_workgroup_id_z();
}

/// The start of a kernel's hidden arguments, from version 5 of the code object.
struct Grid {
  u32 blocks[3];
  u16 threads[3];
};
/// Unlike the builtin's pointer, a reference tells the optimiser that it may read ahead of a
/// branch.
inline const __attribute__((address_space(4))) Grid& grid() {
  return *(const __attribute__((address_space(4))) Grid*)__builtin_amdgcn_implicitarg_ptr();
}
inline u32 block_size(int axis = 0) { return grid().threads[axis]; }
inline u32 block_count(int axis = 0) { return grid().blocks[axis]; }

inline u32 lane_id() { return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0)); }
inline Lanes active_lanes() { return __builtin_amdgcn_read_exec(); }
inline Lanes lanes_where(Lanes among, bool holds) {
  constexpr int kNotEqual = 33;
  return among & __builtin_amdgcn_uicmp(holds, 0, kNotEqual);
}
/// The `value` of another lane. It is undefined if that lane is not `among` those that call.
inline u32 read_lane(Lanes /*among*/, u32 value, u32 lane) {
  return __builtin_amdgcn_ds_bpermute(lane * sizeof value, value);
}
inline u32 read_lane_above(Lanes among, u32 value, u32 distance) {
  return read_lane(among, value, lane_id() + distance);
}

// The builtin takes only literals.
#define TENURE_FENCE(order, scope)                                   \
  ((scope) == kBlock    ? __builtin_amdgcn_fence(order, "workgroup") \
   : (scope) == kDevice ? __builtin_amdgcn_fence(order, "agent")     \
                        : __builtin_amdgcn_fence(order, ""))
inline void release(Scope scope) { TENURE_FENCE(__ATOMIC_RELEASE, scope); }
inline void acquire(Scope scope) { TENURE_FENCE(__ATOMIC_ACQUIRE, scope); }
inline void fence(Scope scope) { TENURE_FENCE(__ATOMIC_SEQ_CST, scope); }
#undef TENURE_FENCE

inline void sync_lanes(Lanes) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
/// The same instruction as the builtin. The attribute lets the optimiser remove a needless one.
[[omp::assume("ompx_aligned_barrier")]] void aligned_barrier() __asm__("llvm.amdgcn.s.barrier");

/// The compiler may leave out the barriers of a block that is one wave.
inline void tell_of_barrier() {
  if (checking::kIsOn && block_size() <= warp_size())
    checking::tell(hints::kWholeTeam);
}

/// Waits for all the block's threads that have not ended, which must come to this same call.
inline void sync_block() {
  release(kBlock);
  aligned_barrier();
  tell_of_barrier();
  acquire(kBlock);
}
/// The same, but different warps may come to different calls.
inline void sync_block_anywhere() {
  release(kBlock);
  __builtin_amdgcn_s_barrier();
  tell_of_barrier();
  acquire(kBlock);
}
/// Waits for the block's first `threads`, if the hardware can. Answers whether it did.
inline bool try_to_sync_first(u32 /*threads*/) { return false; }

inline void pause() { __builtin_amdgcn_s_sleep(1); }
/// This ends the whole warp.
[[noreturn]] inline void end_thread() { __builtin_amdgcn_endpgm(); }

#elif defined(__NVPTX__)

inline constexpr bool kLanesRunInLockstep = false;
inline constexpr bool kHeapIsSlow = false;

inline u32 warp_size() { return 32; }

#define TENURE_REGISTER(name, axis)                  \
  ((axis) == 0   ? __nvvm_read_ptx_sreg_##name##_x() \
   : (axis) == 1 ? __nvvm_read_ptx_sreg_##name##_y() \
                 : __nvvm_read_ptx_sreg_##name##_z())
inline u32 thread_id(int axis = 0) { return TENURE_REGISTER(tid, axis); }
inline u32 block_id(int axis = 0) { return TENURE_REGISTER(ctaid, axis); }
inline u32 block_size(int axis = 0) { return TENURE_REGISTER(ntid, axis); }
inline u32 block_count(int axis = 0) { return TENURE_REGISTER(nctaid, axis); }
#undef TENURE_REGISTER

inline u32 lane_id() { return __nvvm_read_ptx_sreg_laneid(); }
inline Lanes active_lanes() { return __nvvm_activemask(); }
inline Lanes lanes_where(Lanes among, bool holds) { return __nvvm_vote_ballot_sync(among, holds); }
inline u32 read_lane(Lanes among, u32 value, u32 lane) {
  return __nvvm_shfl_sync_idx_i32(among, value, lane, warp_size() - 1);
}
inline u32 read_lane_above(Lanes among, u32 value, u32 distance) {
  return __nvvm_shfl_sync_down_i32(among, value, distance, warp_size() - 1);
}

inline void fence(Scope scope) {
  scope == kBlock    ? __nvvm_membar_cta()
  : scope == kDevice ? __nvvm_membar_gl()
                     : __nvvm_membar_sys();
}
inline void release(Scope scope) { fence(scope); }
inline void acquire(Scope scope) { fence(scope); }

// A block has 16 barriers. Those with different participants must have different numbers.
inline void sync_lanes(Lanes lanes) { __nvvm_bar_warp_sync(lanes); }
inline void sync_block() { __syncthreads(); }
inline void sync_block_anywhere() { __nvvm_barrier_sync(1); }
inline bool try_to_sync_first(u32 threads) {
  if (threads % warp_size() != 0)
    return false;
  __nvvm_barrier_sync_cnt(2, threads);
  return true;
}

inline void pause() {}
[[noreturn]] inline void end_thread() {
  __asm__ volatile("exit;");
  __builtin_unreachable();
}

#else
#error "Tenure's device runtime is for NVIDIA's and AMD's GPUs"
#endif

inline constexpr Lanes kAllLanes = ~Lanes{0};

inline bool is_first_of(Lanes lanes) {
  return lane_id() == static_cast<u32>(__builtin_ctzl(lanes));
}

/// The lanes of this warp that are among the block's first `threads`, as the caller is.
inline Lanes lanes_among_first(u32 threads) {
  const u32 count = threads - (thread_id() & -warp_size());
  return count >= warp_size() ? kAllLanes : (Lanes{1} << count) - 1;
}

}  // namespace tenure::gpu
