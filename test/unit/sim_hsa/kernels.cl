// Each kernel takes one pointer.

/// Writes each work-item's coordinates to its place in a grid of 5 x 7 x 3, in groups of 4 x 2 x 2.
kernel void coordinates(global int* out) {
  const int x = __builtin_amdgcn_workgroup_id_x() * 4 + __builtin_amdgcn_workitem_id_x();
  const int y = __builtin_amdgcn_workgroup_id_y() * 2 + __builtin_amdgcn_workitem_id_y();
  const int z = __builtin_amdgcn_workgroup_id_z() * 2 + __builtin_amdgcn_workitem_id_z();
  out[x + 5 * (y + 7 * z)] = 100 * z + 10 * y + x;
}

kernel void increment(global int* counter) { __atomic_fetch_add(counter, 1, __ATOMIC_SEQ_CST); }

kernel void wait_for_flag(global int* flag) {
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) == 0) {
  }
}

/// The first wave spins until the second sets a flag, which that does only if *plan is not zero.
kernel void wait_for_other_wave(global int* plan) {
  local int flag;
  const int thread = __builtin_amdgcn_workitem_id_x();
  const int sets_flag = *plan;
  flag = 0;
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  if (thread == 64 && sets_flag)
    __atomic_store_n(&flag, 1, __ATOMIC_RELEASE);
  while (thread < 64 && __atomic_load_n(&flag, __ATOMIC_ACQUIRE) == 0) {
  }
  __builtin_amdgcn_s_barrier();
}

kernel void trap(global int* unused) { __builtin_trap(); }
