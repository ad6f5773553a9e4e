#pragma once

// Kernels share memory with each other and with host threads, so they reach it through the host's
// own atomics. T is an unsigned integer type of at most eight bytes.

#include <cstddef>

namespace tenure::sim {

/// A plain load and store of a kernel. On x86-64 these orders cost nothing, and they let
/// ThreadSanitizer see what a kernel's fences would order.
template <class T>
T load_shared(const std::byte* from) {
  return __atomic_load_n(reinterpret_cast<const T*>(from), __ATOMIC_ACQUIRE);
}
template <class T>
void store_shared(std::byte* to, T value) {
  __atomic_store_n(reinterpret_cast<T*>(to), value, __ATOMIC_RELEASE);
}

/// Replaces the value by `update(value)` in one step, and returns the old one.
template <class T, class Update>
T atomic_update(std::byte* at, Update update) {
  T old = load_shared<T>(at);
  while (!__atomic_compare_exchange_n(reinterpret_cast<T*>(at), &old, static_cast<T>(update(old)),
                                      true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
  }
  return old;
}

/// Orders this thread's earlier accesses before its later ones.
inline void full_fence() {
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer rejects fences. On x86-64 an exchange is one.
  int unused = 0;
  __atomic_exchange_n(&unused, 1, __ATOMIC_SEQ_CST);
#else
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

}  // namespace tenure::sim
