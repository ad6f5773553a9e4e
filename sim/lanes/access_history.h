#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tenure::sim {

/// Prefetches what a warp's next trip round a loop will touch. The host's own prefetcher cannot,
/// since to it all of a kernel's loads are one instruction.
class AccessHistory {
 public:
  /// `instruction` has just touched so many bytes of the host's, from `start`.
  template <class Instruction>
  void note(const Instruction& instruction, uintptr_t start, size_t bytes) {
    constexpr size_t kLine = 64;
    uintptr_t& last =
        starts_[reinterpret_cast<uintptr_t>(&instruction) / sizeof instruction % starts_.size()];
    const uintptr_t next = start + (start - last);
    last = start;
    for (size_t at = 0; at <= bytes; at += kLine)
      __builtin_prefetch(reinterpret_cast<const void*>(next + at));
  }

 private:
  std::array<uintptr_t, 32> starts_ = {};
};

}  // namespace tenure::sim
