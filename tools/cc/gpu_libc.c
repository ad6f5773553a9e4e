// The few functions of a C library that kernels often call, for AMD GPUs. From clang 19 on,
// OpenMP's device runtime leaves them to LLVM's GPU libc, which distributions do not ship.

#ifdef __AMDGPU__
#include <stdarg.h>

#ifdef _OPENMP
#pragma omp begin declare target device_type(nohost)
#endif

#ifndef RPC_PROTOCOL
#define RPC_PROTOCOL 22
#endif
#include "rpc_client.h"

// A definition in the program wins, and one that nothing calls is left out of the image.
#define PROVIDED __attribute__((weak, visibility("hidden")))

// The numbers by which the server knows the standard streams.
PROVIDED void* stdout = (void*)2;
PROVIDED void* stderr = (void*)3;

// Debian's libomptarget 19 has no server, and there nothing is printed.
static int print(const void* stream, u32 packing, const char* format, const void* arguments) {
  const u32 call = stream == stdout   ? PRINT_TO_STDOUT
                   : stream == stderr ? PRINT_TO_STDERR
                                      : PRINT_TO_STREAM;
  return client.port_count != 0 ? rpc_print_to(call + packing, (u64)stream, format, arguments) : -1;
}

// What clang 19 turns printf into.
PROVIDED int rpc_fprintf(void* stream, const char* format, const void* arguments, u64 bytes) {
  return print(stream, 0, format, arguments);
}

PROVIDED int vfprintf(void* stream, const char* format, va_list arguments) {
  return print(stream, PACKED, format, arguments);
}

PROVIDED int vprintf(const char* format, va_list arguments) {
  return vfprintf(stdout, format, arguments);
}

PROVIDED int fprintf(void* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int written = vfprintf(stream, format, arguments);
  va_end(arguments);
  return written;
}

PROVIDED int printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int written = vfprintf(stdout, format, arguments);
  va_end(arguments);
  return written;
}

PROVIDED int puts(const char* text) { return printf("%s\n", text); }

PROVIDED int putchar(int character) {
  return printf("%c", character) == 1 ? (unsigned char)character : -1;
}

PROVIDED void* memset(void* block, int byte, u64 bytes) {
  for (u64 i = 0; i < bytes; ++i)
    ((char*)block)[i] = (char)byte;
  return block;
}

PROVIDED void* memmove(void* to, const void* from, u64 bytes) {
  for (u64 done = 0; done < bytes; ++done) {
    const u64 i = (u64)to < (u64)from ? done : bytes - 1 - done;
    ((char*)to)[i] = ((const char*)from)[i];
  }
  return to;
}

PROVIDED void* memcpy(void* to, const void* from, u64 bytes) { return memmove(to, from, bytes); }

PROVIDED u64 strlen(const char* text) { return length_of(text); }

__attribute__((noreturn)) static void end(u32 call, int status) {
  if (client.port_count != 0)
    rpc_end(call, status);
  __builtin_trap();
}

PROVIDED void exit(int status) { end(RPC_CALL_EXIT, status); }

PROVIDED void abort(void) { end(RPC_CALL_ABORT, 0); }

#ifdef _OPENMP
#pragma omp end declare target
#endif
#endif
