#pragma once

// The bodies of tenure_allocate_heap_block and tenure_free_heap_block. See tenure/memory_checker.h.

#include "sim/core/driver.h"

namespace tenure::sim {

inline Address allocate_heap_block(Driver& driver, Address heap, uint64_t bytes,
                                   uint64_t alignment) {
  const AllocationPtr whole = driver.memory().find(heap);
  const AllocationPtr block = !whole ? nullptr
                                     : driver.memory().allocate({.kind = MemoryKind::kHeap,
                                                                 .device = whole->device,
                                                                 .bytes = bytes,
                                                                 .alignment = alignment});
  return block ? block->base : 0;
}

inline void free_heap_block(Driver& driver, Address address) {
  const AllocationPtr block = driver.memory().find(address);
  if (!block || block->base != address || block->kind != MemoryKind::kHeap ||
      !driver.memory().free(*block))
    driver.report_mistake(driver.memory().explain_free(address), "free in a kernel");
}

}  // namespace tenure::sim
