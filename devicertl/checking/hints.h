#pragma once

// How a checking build tells the checker what machine code hides. A thread stores a value in the
// element of the array __tenure_hints that a Hint names. A software GPU's checker sees the store,
// and on hardware it does nothing. The checker compiles this file too.

namespace tenure::hints {

using Value = unsigned long long;

inline constexpr const char* kVariable = "__tenure_hints";

/// A local variable starts as a copy of this array, which holds kUnsetWord throughout. A thread
/// that reads it has therefore got unset bytes. The optimiser drops the copy where all is set in
/// time.
inline constexpr const char* kUnsetVariable = "__tenure_unset";
inline constexpr unsigned kUnsetBytes = 4096;
inline constexpr unsigned kUnsetWord = 0x7FF5'A5A5;

enum Hint : unsigned {
  /// Between these two the runtime works for itself. Its accesses are not checked, and its barriers
  /// and atomics give the program no order. They nest.
  kEnterRuntime,
  kLeaveRuntime,
  /// An Atomic: until the value is zero, the thread's accesses are parts of that one.
  kAtomic,
  /// One if the thread's next atomic access or fence has only its team as its scope.
  kNarrowScope,
  /// An Order.
  kFence,

  /// The thread has come to a Barrier, and enters the runtime to wait there.
  kBarrier,
  /// It has come to the end of a parallel region of so many threads.
  kEndOfRegion,
  /// All that the team has done comes before all that it will do.
  kWholeTeam,

  // The value names a lock.
  kWaitForLock,
  kLock,
  kUnlock,

  /// The thread's next access is to the first of so many bytes, which are a new variable.
  kFreshBytes,

  /// An access does not lie within its local variable. The low half of the value is the offset,
  /// with a sign, and the high half is the variable's size.
  kOutsideLocal,

  kHints,
};

struct Barrier {
  /// An address that is this barrier's alone. Its top 16 bits are lost.
  Value name;
  /// How many meet there.
  unsigned threads;

  constexpr Value encode() const { return name << 16 | threads; }
  static constexpr Barrier decode(Value value) {
    return {value >> 16, static_cast<unsigned>(value & 0xFFFF)};
  }
};

/// As the __ATOMIC_ constants number them.
enum Order : unsigned { kRelaxed, kConsume, kAcquire, kRelease, kAcquireRelease, kSequential };

/// A compiler widens a narrow update to the word around it, so this says which bytes are meant.
struct Atomic {
  Order order;
  unsigned bytes;
  unsigned offset_in_word;

  constexpr Value encode() const { return bytes << 16 | offset_in_word << 8 | order; }
  static constexpr Atomic decode(Value value) {
    return {static_cast<Order>(value & 0xFF), static_cast<unsigned>(value >> 16),
            static_cast<unsigned>(value >> 8 & 0xFF)};
  }
};

}  // namespace tenure::hints
