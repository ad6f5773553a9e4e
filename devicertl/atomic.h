#pragma once

// Atomic operations are relaxed, and are ordered by fences beside them: that is the one form which
// every clang from 19 on can compile for both vendors.

#include "gpu.h"

namespace tenure::atomic {

template <gpu::Scope kScope, class T>
T load(T& variable) {
  return __scoped_atomic_load_n(&variable, __ATOMIC_RELAXED, kScope);
}

template <gpu::Scope kScope, class T>
void store(T& variable, T value) {
  __scoped_atomic_store_n(&variable, value, __ATOMIC_RELAXED, kScope);
}

/// Gives the old value.
template <gpu::Scope kScope, class T>
T add(T& variable, T amount) {
  return __scoped_atomic_fetch_add(&variable, amount, __ATOMIC_RELAXED, kScope);
}

/// Answers whether `variable` was `expected`, and so has been replaced.
template <gpu::Scope kScope, class T>
bool replace(T& variable, T expected, T value) {
  return __scoped_atomic_compare_exchange_n(&variable, &expected, value, false, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED, kScope);
}

}  // namespace tenure::atomic
