// The kernels that the back end's tests launch.

typedef struct {
  int values[3];
} Triple;

// Each work-item stores a number made of its place in the grid and of every argument.
kernel void locate(char tiny, global int* out, short small, Triple triple) {
  const uint x = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
                 __builtin_amdgcn_workitem_id_x();
  const uint y = __builtin_amdgcn_workgroup_id_y() * __builtin_amdgcn_workgroup_size_y() +
                 __builtin_amdgcn_workitem_id_y();
  const uint z = __builtin_amdgcn_workgroup_id_z() * __builtin_amdgcn_workgroup_size_z() +
                 __builtin_amdgcn_workitem_id_z();
  const uint index = (z * __builtin_amdgcn_grid_size_y() + y) * __builtin_amdgcn_grid_size_x() + x;
  out[index] = index + tiny + small + triple.values[2];
}

kernel void add(global int* value, int amount) { *value += amount; }

// Runs until the host sets the flag.
kernel void hold(global int* flag) {
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) == 0)
    __builtin_amdgcn_s_sleep(8);
}

kernel void trap(void) { __builtin_trap(); }

// Neighbours in memory, of which only the middle two are ever reached.
#define KEPT __attribute__((visibility("protected"), used))
KEPT global long unused_before, used_by_code[2], used_by_data[2], unused_after;
KEPT global long* global pointer = &used_by_data[1];

kernel void touch(void) { used_by_code[1] = *pointer; }
