#pragma once

// Memory with the life of a local variable that other threads can reach, as they cannot reach the
// real stack. Blocks are aligned to 16 bytes, and each thread frees its own in reverse order.

#include "team.h"

namespace tenure {

TENURE_BLOCK_VARIABLE(u32, main_stack_used)

void* push_block(u64 bytes);
void pop_block(void* block, u64 bytes);

/// From the heap, for a caller that cannot go on without it.
inline void* allocate_or_fail(u64 bytes) {
  void* const block = malloc(bytes);
  if (block == nullptr)
    fail(kHeapIsFull);
  return block;
}

}  // namespace tenure
