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

/// What this thread last saw. A heap that has shrunk since leaves a gap that no driver uses.
[[gnu::tls_model("initial-exec")]] constinit thread_local Range executable_and_heap;
[[gnu::tls_model("initial-exec")]] constinit thread_local Range stack;

inline bool is_known(HostAddress address) {
  // Below this frame is room that the stack may never take.
  const HostAddress frame = host_address(__builtin_frame_address(0));
  return (frame <= address && address < stack.end && stack.begin <= frame) ||
         executable_and_heap.contains(address);
}

bool is_known_afresh(HostAddress address) {
  executable_and_heap = {getauxval(AT_PHDR), host_address(sbrk(0))};
  if (stack.end == 0)
    stack = find_own_stack();
  return address == 0 || is_known(address);
}

}  // namespace

bool is_program_memory(const void* address) {
  return is_known(host_address(address)) || is_known_afresh(host_address(address));
}

}  // namespace tenure
