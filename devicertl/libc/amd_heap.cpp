// On AMD's GPUs the host keeps the heap. So it can name what a program leaks, and show each block
// to a checker.

#include "host_call.h"
#include "libc.h"

using namespace tenure;

#if TENURE_HAS_PLUGIN_HEAP

struct PluginHeap {
  char* start;
  u64 bytes;
};

extern "C" {
TENURE_FILLED_BY_HOST PluginHeap __omp_rtl_device_memory_pool;
/// The plugin gives a heap only to an image that has this, and zeroes its first word.
TENURE_FILLED_BY_HOST u64 __omp_rtl_device_memory_pool_tracker[4];
}

/// Nothing is ever given back to it.
static void* allocate_unserved(u64 bytes) {
  const PluginHeap& heap = __omp_rtl_device_memory_pool;
  if (bytes > heap.bytes)
    return nullptr;
  const u64 room = align_up(bytes, 16);
  const u64 used = atomic::add<gpu::kDevice>(__omp_rtl_device_memory_pool_tracker[0], room);
  return used + room <= heap.bytes ? heap.start + used : nullptr;
}

#else

static void* allocate_unserved(u64) { return nullptr; }

#endif

TENURE_LIBC TENURE_CALLS_HOST void* malloc(u64 bytes) {
  if (!HostCall::is_served())
    return allocate_unserved(bytes);
  HostCall call(HostCall::kMalloc);
  call.send(bytes);
  return reinterpret_cast<void*>(call.receive()[0]);
}

TENURE_LIBC TENURE_CALLS_HOST void free(void* block) {
  if (block == nullptr || !HostCall::is_served())
    return;
  HostCall call(HostCall::kFree);
  call.send(reinterpret_cast<u64>(block));
  // Once the host has finished, the room can be had again, and a checker knows that it is gone.
  call.receive();
}
