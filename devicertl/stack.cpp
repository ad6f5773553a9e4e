#include "stack.h"

#include "checking/checking.h"
#include "thread.h"

namespace tenure {

constexpr u64 kAlignment = 16;

struct MainStack {
  alignas(kAlignment) char bytes[1024];
};
TENURE_BLOCK_VARIABLE(MainStack, main_stack)

/// What does not fit goes to the heap.
struct Stack {
  char* start = nullptr;
  u32 size = 0;
  u32* used = nullptr;
};

Stack own_stack() {
  // A kernel that runs constructors has one thread, and has not set up the runtime.
  if (gpu::block_size() == 1)
    return {};
  if (is_main_thread())
    return {main_stack().bytes, sizeof(MainStack), &main_stack_used()};
  if (kThreadStackBytes == 0)
    return {};
  ThreadRecord& record = thread_record();
  return {record.stack, kThreadStackBytes, &record.stack_used};
}

u64 room_for(u64 bytes) { return align_up(max<u64>(bytes, 1), kAlignment); }

}  // namespace tenure

using namespace tenure;

[[gnu::noinline]] void* tenure::push_block(u64 bytes) {
  const Stack stack = own_stack();
  if (stack.size == 0 || room_for(bytes) > stack.size - *stack.used)
    return checking::as_new_variable(allocate_or_fail(max<u64>(bytes, 1)), bytes);
  char* const block = stack.start + *stack.used;
  *stack.used += room_for(bytes);
  return checking::as_new_variable(block, bytes);
}

[[gnu::noinline]] void tenure::pop_block(void* block, u64 bytes) {
  const Stack stack = own_stack();
  if (reinterpret_cast<u64>(block) - reinterpret_cast<u64>(stack.start) < stack.size)
    *stack.used -= room_for(bytes);
  else
    free(block);
}

// The optimiser replaces most pairs of these by plain variables, and must see the calls to do so.
#ifdef TENURE_CHECKING
/// Before an access of so many bytes to a variable on the thread's own stack.
TENURE_INLINED_ENTRY void __tenure_test_local(u32 offset, u64 bytes, u64 size) {
  if (bytes != 0 && (bytes > size || offset > size - bytes)) [[unlikely]]
    checking::tell(hints::kOutsideLocal, size << 32 | offset);
}
#endif

extern "C" [[gnu::noinline]] void* __kmpc_alloc_shared(u64 bytes) { return push_block(bytes); }
extern "C" [[gnu::noinline]] void __kmpc_free_shared(void* block, u64 bytes) {
  pop_block(block, bytes);
}
