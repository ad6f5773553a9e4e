#include "common/device/program_memory.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "common/base/host_range.h"

namespace tenure {
namespace {

/// Empty, but not zero, if the C library cannot tell.
Range find_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return {1, 1};
  void* start = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &start, &bytes);
  pthread_attr_destroy(&attributes);
  return Range::of(start, bytes);
}

}  // namespace

bool is_program_memory(const void* address) {
  const auto value = host_address(address);
  static const HostAddress executable = getauxval(AT_PHDR);
  if (address == nullptr || Range{executable, host_address(sbrk(0))}.contains(value))
    return true;

  static constinit thread_local Range stack;
  if (stack.end == 0) [[unlikely]]
    stack = find_own_stack();
  // Below this frame is room that the stack may never take.
  const auto frame = host_address(__builtin_frame_address(0));
  return stack.contains(frame) && Range{frame, stack.end}.contains(value);
}

}  // namespace tenure
