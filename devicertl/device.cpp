// The device as a whole: what the plugin says of it, and the routines that ask.

#include "environment.h"
#include "gpu.h"

using namespace tenure;

extern "C" {
TENURE_FILLED_BY_HOST DeviceEnvironment __omp_rtl_device_environment;
/// Tells Tenure's plugins whose runtime this is. Nobody reads its value.
TENURE_FILLED_BY_HOST char __tenure_device_runtime;
}

namespace {

u64 ticks_per_second() {
#ifdef __NVPTX__
  return 1'000'000'000;
#else
  return __omp_rtl_device_environment.clock_frequency;
#endif
}

}  // namespace

TENURE_ENTRY i32 omp_is_initial_device() { return 0; }
TENURE_ENTRY i32 omp_get_device_num() { return __omp_rtl_device_environment.device_number; }
TENURE_ENTRY i32 omp_get_num_devices() { return __omp_rtl_device_environment.device_count; }
TENURE_ENTRY i32 omp_get_initial_device() { return omp_get_num_devices(); }
TENURE_ENTRY i32 omp_get_default_device() { return omp_get_device_num(); }
TENURE_ENTRY void omp_set_default_device(i32) {}
TENURE_ENTRY i32 omp_get_num_procs() { return gpu::block_size(); }

TENURE_ENTRY double omp_get_wtick() { return 1.0 / ticks_per_second(); }
TENURE_ENTRY double omp_get_wtime() { return __builtin_readsteadycounter() * omp_get_wtick(); }

// A GPU has no places, and its threads are bound to none.
TENURE_ENTRY i32 omp_get_proc_bind() { return 0; }
TENURE_ENTRY i32 omp_get_num_places() { return 0; }
TENURE_ENTRY i32 omp_get_place_num() { return -1; }
TENURE_ENTRY i32 omp_get_place_num_procs(i32) { return 0; }
TENURE_ENTRY void omp_get_place_proc_ids(i32, i32*) {}
TENURE_ENTRY i32 omp_get_partition_num_places() { return 0; }
TENURE_ENTRY void omp_get_partition_place_nums(i32*) {}
TENURE_ENTRY void __kmpc_push_proc_bind(void*, i32, i32) {}

/// Turns the host's address of a function, or of a slot in a virtual table, into the device's. Any
/// other address is the device's already.
TENURE_ENTRY void* __llvm_omp_indirect_call_lookup(void* address) {
  const IndirectCall* first = __omp_rtl_device_environment.indirect_calls;
  for (u64 count = __omp_rtl_device_environment.indirect_call_count; count != 0;) {
    const IndirectCall& middle = first[count / 2];
    if (middle.on_host == address)
      return middle.on_device;
    const bool is_above = middle.on_host < address;
    first = is_above ? &middle + 1 : first;
    count = (count - is_above) / 2;
  }
  return address;
}
