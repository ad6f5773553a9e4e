#include "common/device/program_memory.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdint>

namespace tenure {
namespace {

struct Range {
  bool holds(uintptr_t address) const { return start <= address && address < end; }

  uintptr_t start = 0;
  uintptr_t end = 0;
};

/// Empty, but not zero, if the C library cannot tell.
Range find_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return {1, 1};
  void* start = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &start, &bytes);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(start), reinterpret_cast<uintptr_t>(start) + bytes};
}

}  // namespace

bool is_program_memory(const void* address) {
  const auto value = reinterpret_cast<uintptr_t>(address);
  static const uintptr_t executable = getauxval(AT_PHDR);
  if (address == nullptr || Range{executable, reinterpret_cast<uintptr_t>(sbrk(0))}.holds(value))
    return true;

  static constinit thread_local Range stack;
  if (stack.end == 0) [[unlikely]]
    stack = find_own_stack();
  // Below this frame is room that the stack may never take.
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return stack.holds(frame) && Range{frame, stack.end}.holds(value);
}

}  // namespace tenure
