// The three kernels of libc's start-up code, around the program's run(). With -DOLD_END, _end takes
// the status and leaves through exit, as in LLVM 19.
#pragma once

#include "rpc_client.h"

typedef void (*function)(void);
#ifdef __AMDGPU__
extern function __init_array_start[], __init_array_end[], __fini_array_start[], __fini_array_end[];
#else
EXPORTED function *__init_array_start, *__init_array_end, *__fini_array_start, *__fini_array_end;
#endif

static int run(int argc, char** argv, char** envp);

KERNEL void _begin(int argc, char** argv, char** envp) {
  for (function* next = __init_array_start; next != __init_array_end; ++next)
    (*next)();
}

KERNEL void _start(int argc, char** argv, char** envp, int* status) {
  __atomic_fetch_or(status, run(argc, argv, envp), __ATOMIC_RELAXED);
}

static void run_destructors(void) {
  for (function* next = __fini_array_end; next != __fini_array_start;)
    (*--next)();
}

#ifdef OLD_END
KERNEL void _end(int status) {
  run_destructors();
  rpc_end(RPC_CALL_EXIT, status + 100);
}
#else
KERNEL void _end(void) { run_destructors(); }
#endif

static inline int starts_with(const char* text, const char* prefix) {
  while (*prefix && *text == *prefix)
    ++text, ++prefix;
  return !*prefix;
}
