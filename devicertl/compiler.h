#pragma once

// All that differs between compilers. The runtime is compiled by the clang that builds the program,
// or for flang by the clang of the same version.

#include "base.h"

// Only libc/ is compiled by 17, where every atomic operation reaches the whole system.
#if __clang_major__ < 18
#define __MEMORY_SCOPE_SYSTEM 0
#define __MEMORY_SCOPE_DEVICE 1
#define __MEMORY_SCOPE_WRKGRP 2
#define __scoped_atomic_load_n(p, order, scope) __atomic_load_n(p, order)
#define __scoped_atomic_store_n(p, value, order, scope) __atomic_store_n(p, value, order)
#define __scoped_atomic_fetch_add(p, value, order, scope) __atomic_fetch_add(p, value, order)
#define __scoped_atomic_compare_exchange_n(p, expected, value, is_weak, order, otherwise, scope) \
  __atomic_compare_exchange_n(p, expected, value, is_weak, order, otherwise)
#endif

#if __clang_major__ >= 22
#define TENURE_PARALLEL_ENTRY(...) __kmpc_parallel_60(__VA_ARGS__, i32 is_strict)
#else
#define TENURE_PARALLEL_ENTRY(...) __kmpc_parallel_51(__VA_ARGS__)
#endif

// From 20 `tenure cc` has the link inline parallel regions early. The optimiser must then no longer
// find the start of a kernel, or it takes it for one that has no regions.
#if __clang_major__ >= 20
#define TENURE_INLINES_REGIONS_EARLY true
#define TENURE_KERNEL_ENTRY TENURE_INLINED_ENTRY
#else
#define TENURE_INLINES_REGIONS_EARLY false
#define TENURE_KERNEL_ENTRY TENURE_ENTRY
#endif

/// See mention.h.
#if defined(__AMDGPU__) && __clang_major__ == 19
#define TENURE_LOSES_BLOCK_VARIABLES true
#else
#define TENURE_LOSES_BLOCK_VARIABLES false
#endif

/// LLVM 19's plugin serves no calls from a kernel in most builds, but it does provide a heap.
#define TENURE_HAS_PLUGIN_HEAP (__clang_major__ == 19)
/// From 23 the record of the ports for such calls is longer.
#define TENURE_HAS_DOORBELL (__clang_major__ >= 23)

namespace tenure {

#if __clang_major__ < 22
/// Before 22 there is no `num_threads(strict: n)`, so the parallel entry has no such parameter.
inline constexpr i32 is_strict = 0;
#endif

/// What the plugin makes for a launch that reduces over teams. The counters start at zero.
struct LaunchEnvironment {
#if __clang_major__ >= 23
  void* items;
  void* fallback_memory;
  u32 teams_done;
#else
  u32 teams_done;
  u32 unused;
  void* items;
#endif
};

/// From 23 that launch has an item for each team, and another entry. Before, teams may share items.
#define TENURE_HAS_ITEM_FOR_EACH_TEAM (__clang_major__ >= 23)

}  // namespace tenure
