#pragma once

#include <array>
#include <atomic>
#include <cstddef>

namespace tenure {

inline constexpr size_t kThreadSlots = 32;
inline constexpr size_t kCacheLine = 64;

/// Threads take slots in turn, so two share one only when many have started.
inline size_t this_thread_slot() {
  static constinit std::atomic<unsigned> next = 0;
  // The default model costs a call, and a slow one after any dlopen.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local unsigned slot = kThreadSlots;
  if (slot == kThreadSlots) [[unlikely]]
    slot = next.fetch_add(1, std::memory_order_relaxed) % kThreadSlots;
  return slot;
}

/// One T per thread slot, each on cache lines of its own. A slot may be shared, so T must be atomic
/// or hold a lock; it is just uncontended. Unlike a thread_local it needs no destructor at thread
/// exit, and teardown can visit every thread's.
template <class T>
class PerThread {
  struct alignas(kCacheLine) Slot : T {};

 public:
  T& mine() { return slots_[this_thread_slot()]; }

  auto begin() { return slots_.begin(); }
  auto end() { return slots_.end(); }
  auto begin() const { return slots_.begin(); }
  auto end() const { return slots_.end(); }

 private:
  std::array<Slot, kThreadSlots> slots_{};
};

}  // namespace tenure
