// The program's atomic operations. Machine code loses their order, and on AMD that they are atomic
// at all. So a checking build has the compiler call these, by ThreadSanitizer's names for them.

#include "../gpu.h"
#include "checking.h"

using namespace tenure;

namespace {

/// Tells of the operation, and gives it at least the order that it asks for.
class Announced {
 public:
  template <class T>
  [[gnu::always_inline]] Announced(const T* variable, hints::Order order) : order_(order) {
    const unsigned offset = reinterpret_cast<u64>(variable) % 4;
    checking::tell(hints::kAtomic, hints::Atomic{order, sizeof(T), offset}.encode());
    fence();
  }
  [[gnu::always_inline]] ~Announced() {
    fence();
    checking::tell(hints::kAtomic);
  }

 private:
  [[gnu::always_inline]] void fence() const {
    if (order_ != hints::kRelaxed)
      gpu::fence(gpu::kSystem);
  }

  const hints::Order order_;
};

}  // namespace

#define TENURE_DEFINE_UPDATE(bits, name, builtin)                                          \
  TENURE_LATE_ENTRY u##bits __tsan_atomic##bits##_##name(u##bits* variable, u##bits value, \
                                                         hints::Order order) {             \
    const Announced atomic(variable, order);                                               \
    return builtin(variable, value, __ATOMIC_RELAXED);                                     \
  }

#define TENURE_DEFINE_ATOMICS(bits)                                                           \
  TENURE_LATE_ENTRY u##bits __tsan_atomic##bits##_load(const u##bits* variable,               \
                                                       hints::Order order) {                  \
    const Announced atomic(variable, order);                                                  \
    return __atomic_load_n(variable, __ATOMIC_RELAXED);                                       \
  }                                                                                           \
  TENURE_LATE_ENTRY void __tsan_atomic##bits##_store(u##bits* variable, u##bits value,        \
                                                     hints::Order order) {                    \
    const Announced atomic(variable, order);                                                  \
    __atomic_store_n(variable, value, __ATOMIC_RELAXED);                                      \
  }                                                                                           \
  TENURE_LATE_ENTRY u##bits __tsan_atomic##bits##_compare_exchange_val(                       \
      u##bits* variable, u##bits expected, u##bits value, hints::Order order, hints::Order) { \
    const Announced atomic(variable, order);                                                  \
    __atomic_compare_exchange_n(variable, &expected, value, false, __ATOMIC_RELAXED,          \
                                __ATOMIC_RELAXED);                                            \
    return expected;                                                                          \
  }                                                                                           \
  TENURE_DEFINE_UPDATE(bits, exchange, __atomic_exchange_n)                                   \
  TENURE_DEFINE_UPDATE(bits, fetch_add, __atomic_fetch_add)                                   \
  TENURE_DEFINE_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                   \
  TENURE_DEFINE_UPDATE(bits, fetch_and, __atomic_fetch_and)                                   \
  TENURE_DEFINE_UPDATE(bits, fetch_or, __atomic_fetch_or)                                     \
  TENURE_DEFINE_UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                   \
  TENURE_DEFINE_UPDATE(bits, fetch_nand, __atomic_fetch_nand)

TENURE_DEFINE_ATOMICS(8)
TENURE_DEFINE_ATOMICS(16)
TENURE_DEFINE_ATOMICS(32)
TENURE_DEFINE_ATOMICS(64)

TENURE_LATE_ENTRY void __tsan_atomic_thread_fence(hints::Order order) {
  checking::tell(hints::kFence, order);
  const checking::Unseen unseen;
  gpu::fence(gpu::kSystem);
}
TENURE_LATE_ENTRY void __tsan_atomic_signal_fence(hints::Order) {}
TENURE_LATE_ENTRY void __tsan_init() {}

/// For the macros of scopes.h.
TENURE_ENTRY void __tenure_next_scope(i32 is_narrow) {
  checking::tell(hints::kNarrowScope, is_narrow);
}
