// The ways in which compiled code gives up.

#include "libc.h"

using namespace tenure;

TENURE_LIBC void __assert_fail(const char* condition, const char* file, u32 line,
                               const char* function) {
  fail_assertion(condition, file, line, function);
}

TENURE_LIBC void __cxa_pure_virtual() { fail("a pure virtual function was called"); }

/// The error directive, with at(execution).
TENURE_LIBC void __kmpc_error(void*, i32 severity, const char* message) {
  constexpr i32 kWarning = 1;
  if (message == nullptr)
    message = "an error directive was reached";
  if (severity != kWarning)
    fail(message);
  print(Stream::kErrors, "OpenMP warning: %s\n", &message, Arguments::kAligned);
}
