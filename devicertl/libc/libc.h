#pragma once

// The few functions of a C library that kernels call. No distribution ships LLVM's own for GPUs.

#include "../base.h"

/// A definition in the program wins.
#define TENURE_LIBC extern "C" [[gnu::weak]]

namespace tenure {

/// A FILE*. These are the numbers by which the host knows the standard streams.
enum class Stream : u64 { kOutput = 2, kErrors = 3 };

inline u64 length_of(const char* text) {
  u64 length = 0;
  while (text[length] != '\0')
    ++length;
  return length;
}

/// How the arguments of a call to printf lie in memory.
enum class Arguments {
  kAligned,   ///< Each to its own size, as clang up to 19 puts them.
  kVariadic,  ///< As this GPU passes them to a variadic function.
};

// Each vendor's file defines these, with `fail`.

/// Gives a negative number if nothing could be printed.
int print(Stream stream, const char* format, const void* arguments, Arguments form);
[[noreturn]] void fail_assertion(const char* condition, const char* file, u32 line,
                                 const char* function);

}  // namespace tenure
