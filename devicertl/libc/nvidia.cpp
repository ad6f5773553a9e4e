// NVIDIA's driver prints, reports assertions and has the heap.

#include "libc.h"

using namespace tenure;

extern "C" int vprintf(const char* format, const void* arguments);
extern "C" void __assertfail(const char* condition, const char* file, u32 line,
                             const char* function, u64 character_bytes);

// The driver has only standard output.
int tenure::print(Stream, const char* format, const void* arguments, Arguments) {
  return vprintf(format, arguments);
}

void tenure::fail_assertion(const char* condition, const char* file, u32 line,
                            const char* function) {
  __assertfail(condition, file, line, function, sizeof(char));
  __builtin_trap();
}

// What a kernel has printed may be lost when it traps, but a failed assertion is always shown.
void tenure::fail(const char* reason) { fail_assertion(reason, "OpenMP device runtime", 0, ""); }

TENURE_LIBC void abort() { fail("the kernel called abort"); }
