#include "libc.h"

using namespace tenure;

extern "C" {
[[gnu::weak]] Stream stdout = Stream::kOutput;
[[gnu::weak]] Stream stderr = Stream::kErrors;
}

// NVIDIA's driver has vprintf.
#ifndef __NVPTX__
TENURE_LIBC int vprintf(const char* format, __builtin_va_list arguments) {
  return print(Stream::kOutput, format, arguments, Arguments::kVariadic);
}
#endif

TENURE_LIBC int vfprintf(Stream stream, const char* format, __builtin_va_list arguments) {
  return print(stream, format, arguments, Arguments::kVariadic);
}

TENURE_LIBC int fprintf(Stream stream, const char* format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  const int written = vfprintf(stream, format, arguments);
  __builtin_va_end(arguments);
  return written;
}

TENURE_LIBC int printf(const char* format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  const int written = vfprintf(Stream::kOutput, format, arguments);
  __builtin_va_end(arguments);
  return written;
}

TENURE_LIBC int puts(const char* text) {
  return print(Stream::kOutput, "%s\n", &text, Arguments::kAligned);
}

TENURE_LIBC int putchar(int character) {
  return print(Stream::kOutput, "%c", &character, Arguments::kAligned) < 0
             ? -1
             : static_cast<u8>(character);
}

/// What clang 19 turns printf into.
TENURE_LIBC int __llvm_omp_vprintf(const char* format, const void* arguments, u32 /*bytes*/) {
  return print(Stream::kOutput, format, arguments, Arguments::kAligned);
}
