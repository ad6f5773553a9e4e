// What differs between GPUs, for freestanding programs and for OpenMP's device code.
#pragma once

typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long u64;

#if defined(__AMDGPU__)
#define KERNEL __attribute__((amdgpu_kernel, visibility("protected")))
enum { LANES = 64 };
static inline u32 lane(void) {
  return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}
static inline u64 active_lanes(void) { return __builtin_amdgcn_read_exec(); }
static inline u32 from_first_lane(u64 lanes, u32 value) {
  return __builtin_amdgcn_readfirstlane(value);
}
static inline int in_any_lane(u64 lanes, u32 value) {
  return __builtin_amdgcn_uicmp(value, 0, 33) != 0;
}
static inline void meet(u64 lanes) {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
  __builtin_amdgcn_wave_barrier();
}
static inline void pause_briefly(void) { __builtin_amdgcn_s_sleep(2); }
static inline void end_warp(void) { __builtin_amdgcn_endpgm(); }
#define THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()

#elif defined(__NVPTX__)
#define KERNEL __attribute__((nvptx_kernel, visibility("protected")))
enum { LANES = 32 };
static inline u32 lane(void) { return __nvvm_read_ptx_sreg_laneid(); }
static inline u64 active_lanes(void) {
  u32 lanes;
  __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}
static inline u32 from_first_lane(u64 lanes, u32 value) {
  return __nvvm_shfl_sync_idx_i32(lanes, value, __builtin_ctzl(lanes), 31);
}
static inline int in_any_lane(u64 lanes, u32 value) { return __nvvm_vote_any_sync(lanes, value); }
static inline void meet(u64 lanes) {
  __nvvm_membar_sys();
  __nvvm_bar_warp_sync(lanes);
  __nvvm_membar_sys();
}
static inline void pause_briefly(void) { __asm__ volatile("nanosleep.u32 64;"); }
static inline void end_warp(void) { __asm__ volatile("exit;"); }
#define THREAD(axis) __nvvm_read_ptx_sreg_tid_##axis()
#define BLOCK(axis) __nvvm_read_ptx_sreg_ctaid_##axis()

#else
// OpenMP also compiles device code for the host, where it is never run.
#define KERNEL
enum { LANES = 1 };
static inline u32 lane(void) { __builtin_trap(); }
static inline u64 active_lanes(void) { __builtin_trap(); }
static inline u32 from_first_lane(u64 lanes, u32 value) { __builtin_trap(); }
static inline int in_any_lane(u64 lanes, u32 value) { __builtin_trap(); }
static inline void meet(u64 lanes) { __builtin_trap(); }
static inline void pause_briefly(void) { __builtin_trap(); }
static inline void end_warp(void) { __builtin_trap(); }
#define THREAD(axis) 0
#define BLOCK(axis) 0
#endif
