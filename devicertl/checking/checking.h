#pragma once

// What the runtime tells the checker in a checking build. In any other, all of this is nothing.

#include "../base.h"
#include "hints.h"

#ifdef TENURE_CHECKING
extern "C" {
TENURE_FILLED_BY_HOST volatile tenure::hints::Value __tenure_hints[tenure::hints::kHints];
}
#endif

namespace tenure::checking {

#ifdef TENURE_CHECKING
inline constexpr bool kIsOn = true;

[[gnu::always_inline]] inline void tell(hints::Hint hint, hints::Value value = 0) {
  // No access may move past a hint.
  __asm__ volatile("" ::: "memory");
  __tenure_hints[hint] = value;
  __asm__ volatile("" ::: "memory");
}
#else
inline constexpr bool kIsOn = false;

[[gnu::always_inline]] inline void tell(hints::Hint, hints::Value = 0) {}
#endif

[[gnu::always_inline]] inline void tell(hints::Hint hint, const void* name) {
  tell(hint, reinterpret_cast<hints::Value>(name));
}

/// While this lives, the thread works for the runtime. The checker judges a program by OpenMP's
/// rules, so it must not see order that comes only from the way that we implement them.
struct Unseen {
  [[gnu::always_inline]] Unseen() { tell(hints::kEnterRuntime); }
  Unseen(const Unseen&) = delete;
  [[gnu::always_inline]] ~Unseen() { tell(hints::kLeaveRuntime); }
};

/// The memory may have been another variable before.
[[gnu::always_inline]] inline void* as_new_variable(void* block, u64 bytes) {
  if (kIsOn && bytes != 0) {
    tell(hints::kFreshBytes, bytes);
    static_cast<void>(static_cast<char>(*static_cast<volatile char*>(block)));
  }
  return block;
}

}  // namespace tenure::checking
