#pragma once

// The words that every file here uses. This code is freestanding: it has no standard headers.

namespace tenure {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;

template <class T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}

/// `count` is not zero.
template <class T>
constexpr T divide_up(T count, T divisor) {
  return (count - 1) / divisor + 1;
}

constexpr u64 align_up(u64 value, u64 alignment) { return (value + alignment - 1) & -alignment; }

inline void* frozen([[clang::maybe_undef]] void* pointer) { return pointer; }

/// For each function of the program that the runtime calls. Otherwise the optimiser, before it
/// inlines anything, turns such a call into a choice among all that the program passes. That takes
/// long, and makes the runtime call itself while clang has promised that nothing recurses. The
/// attribute above makes clang "freeze" the pointer, which hides it until it is a constant.
template <class Function>
Function* opaque(Function* function) {
  return reinterpret_cast<Function*>(frozen(reinterpret_cast<void*>(function)));
}

/// Ends the kernel, and has the host print `reason`. It is for a limit that has been reached.
[[noreturn]] void fail(const char* reason);
inline constexpr const char* kHeapIsFull =
    "the device's heap is full: raise LIBOMPTARGET_HEAP_SIZE";

}  // namespace tenure

extern "C" void* malloc(tenure::u64 bytes);
extern "C" void free(void* block);

/// A function that compiled code calls. The optimiser knows many of them by name and exact type.
#define TENURE_ENTRY extern "C"
/// The same for one that must be inlined. Either it is given functions to call, or the optimiser
/// would merge its calls within a function, though parallel regions have been inlined there.
#define TENURE_INLINED_ENTRY extern "C" [[gnu::always_inline]]

#ifdef TENURE_IN_EACH_FILE
/// A variable that stays one for all, though each of a program's files has a copy of the runtime.
#define TENURE_ONE_COPY [[gnu::used, gnu::retain, gnu::weak]]
/// An entry that the optimiser starts to call only after the needed parts have been copied.
#define TENURE_LATE_ENTRY TENURE_ENTRY [[gnu::used, gnu::retain]] inline
#else
#define TENURE_ONE_COPY [[gnu::weak]]
#define TENURE_LATE_ENTRY TENURE_ENTRY
#endif

/// A variable that the host finds by its name and fills.
#define TENURE_FILLED_BY_HOST [[gnu::used, gnu::retain, gnu::weak, gnu::visibility("protected")]]
