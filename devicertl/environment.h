#pragma once

// What the compiler and the plugin tell a kernel. The forms are LLVM's, so its plugins serve too.

#include "compiler.h"

namespace tenure {

/// The start of the constant that describes a kernel. The optimiser rewrites it.
struct KernelEnvironment {
  /// False if the kernel has its own loop for the workers, or needs none.
  bool needs_worker_loop;
  /// False if the optimiser has seen all that the kernel's parallel regions call.
  bool may_nest;
  u8 mode;
};

/// Bits of that mode. A kernel that the optimiser has turned from generic into SPMD has both.
inline constexpr u8 kGenericMode = 1;
inline constexpr u8 kSpmdMode = 2;

struct IndirectCall {
  void* on_host;
  void* on_device;
};

struct DeviceEnvironment {
  u32 debug_kinds;
  u32 device_count;
  u32 device_number;
  u32 dynamic_shared_bytes;
  u64 clock_frequency;
  /// In the order of their addresses on the host.
  const IndirectCall* indirect_calls;
  u64 indirect_call_count;
  u64 resident_warps;
};
static_assert(sizeof(DeviceEnvironment) == 48);

}  // namespace tenure

extern "C" tenure::DeviceEnvironment __omp_rtl_device_environment;
