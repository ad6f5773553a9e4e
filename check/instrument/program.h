#pragma once

// This folder is linked into each program and library of a checking build. It must need no C++
// library, since C and Fortran programs have none.

#include "check/instrument/interface.h"

/// The program's instruction that called the current function.
#define TENURE_CALLER reinterpret_cast<uintptr_t>(__builtin_return_address(0))

/// The linker takes other libraries' calls of a wrapped function for calls of the wrapper, and
/// refuses a hidden one, though at run time they go where they always did.
#define TENURE_WRAPPER [[gnu::visibility("protected")]]

namespace tenure::check::instrument {

extern "C" void* __real_memset(void*, int, size_t);

/// Null unless the program is being checked.
extern const Hooks* hooks;

/// Whether the checker is there, and has flagged any of these bytes.
bool is_watched(const void* start, size_t bytes);

/// For a function that was not compiled with checks.
inline void note_use(const void* start, size_t bytes, Use use, uintptr_t code) {
  if (is_watched(start, bytes))
    hooks->access(reinterpret_cast<uintptr_t>(start), bytes, use, code);
}

}  // namespace tenure::check::instrument
