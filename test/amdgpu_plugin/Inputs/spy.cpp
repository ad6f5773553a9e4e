// Stands between a plugin and the software GPU, and passes everything on.
//
//   SPY_PACKETS=FILE  writes each dispatch packet and its argument block, with addresses blanked
//   SPY_OPEN=LIBRARY  makes hsa_init open a library, as the real runtime opens tools
//   SPY_FAIL_COPY=N   makes each copy of N bytes fail after it was queued

#include <dlfcn.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include "dynamic_hsa/api/hsa_ext_amd.h"

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

struct Watched {
  const hsa_queue_t* queue;
  int64_t next_packet;
};
Watched watched[64];
size_t watched_count = 0;

void describe(FILE* file, const hsa_kernel_dispatch_packet_t& packet) {
  fprintf(
      file,
      "header %#x setup %u block %u %u %u grid %u %u %u private %u group %u reserved %u %" PRIu64
      "\n",
      packet.header, packet.setup, packet.workgroup_size_x, packet.workgroup_size_y,
      packet.workgroup_size_z, packet.grid_size_x, packet.grid_size_y, packet.grid_size_z,
      packet.private_segment_size, packet.group_segment_size, packet.reserved0, packet.reserved2);

  // The size of the block is in the kernel's descriptor.
  uint32_t bytes = 0;
  hsa_memory_copy(&bytes, reinterpret_cast<char*>(packet.kernel_object) + 8, sizeof bytes);
  const auto* words = static_cast<const uint64_t*>(packet.kernarg_address);
  for (size_t index = 0; index < bytes / sizeof *words; ++index) {
    hsa_amd_pointer_info_t info{.size = sizeof info};
    if (words[index] != 0)
      hsa_amd_pointer_info(reinterpret_cast<void*>(words[index]), &info, nullptr, nullptr, nullptr);
    if (info.type != HSA_EXT_POINTER_TYPE_UNKNOWN)
      fprintf(file, "  %zu: address\n", index * sizeof *words);
    else
      fprintf(file, "  %zu: %#" PRIx64 "\n", index * sizeof *words, words[index]);
  }
}

void before_store(hsa_signal_t signal, hsa_signal_value_t value) {
  const char* path = getenv("SPY_PACKETS");
  for (size_t index = 0; path != nullptr && index < watched_count; ++index) {
    auto& [queue, next_packet] = watched[index];
    if (queue->doorbell_signal.handle != signal.handle)
      continue;
    FILE* file = fopen(path, "a");
    const auto* ring = static_cast<const hsa_kernel_dispatch_packet_t*>(queue->base_address);
    for (; next_packet <= value; ++next_packet) {
      const hsa_kernel_dispatch_packet_t& packet = ring[next_packet % queue->size];
      if ((packet.header & 0xff) == HSA_PACKET_TYPE_KERNEL_DISPATCH)
        describe(file, packet);
    }
    fclose(file);
  }
}

}  // namespace

hsa_status_t hsa_init() {
  if (const char* library = getenv("SPY_OPEN"); library != nullptr && !dlopen(library, RTLD_NOW))
    abort();
  return REAL(hsa_init)();
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*on_error)(hsa_status_t, hsa_queue_t*, void*), void* data,
                              uint32_t private_segment_size, uint32_t group_segment_size,
                              hsa_queue_t** queue) {
  const hsa_status_t status = REAL(hsa_queue_create)(
      agent, size, type, on_error, data, private_segment_size, group_segment_size, queue);
  if (status == HSA_STATUS_SUCCESS)
    watched[watched_count++] = {*queue, 0};
  return status;
}

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  before_store(signal, value);
  REAL(hsa_signal_store_relaxed)(signal, value);
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  before_store(signal, value);
  REAL(hsa_signal_store_screlease)(signal, value);
}

hsa_status_t hsa_amd_memory_async_copy(void* to, hsa_agent_t to_agent, const void* from,
                                       hsa_agent_t from_agent, size_t bytes,
                                       uint32_t dependency_count, const hsa_signal_t* dependencies,
                                       hsa_signal_t completion) {
  const char* failing_size = getenv("SPY_FAIL_COPY");
  if (failing_size != nullptr && strtoull(failing_size, nullptr, 10) == bytes) {
    hsa_signal_store_screlease(completion, -1);
    return HSA_STATUS_SUCCESS;
  }
  return REAL(hsa_amd_memory_async_copy)(to, to_agent, from, from_agent, bytes, dependency_count,
                                         dependencies, completion);
}
