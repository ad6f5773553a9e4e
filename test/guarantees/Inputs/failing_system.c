/* Preloaded, this is to the host plugin what TENURE_SIM_FAIL_CALL is to a GPU's: it fails the
 * plugin's Nth call into the system, where N is $FAIL_SYSTEM_CALL. Others' calls pass. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static const char* pending_dlerror;
static char* (*next_dlerror)(void);

static int must_fail(const void* caller, const char* function) {
  static long calls;
  /* Found before any call can fail, since dlsym would clear the error. */
  if (!next_dlerror)
    next_dlerror = NEXT(dlerror);
  Dl_info object;
  const char* wanted = getenv("FAIL_SYSTEM_CALL");
  if (!wanted || !dladdr(caller, &object))
    return 0;
  if (!strstr(object.dli_fname, "libtenure_host") && !strstr(object.dli_fname, "rtl.x86_64"))
    return 0;
  if (__atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED) != strtol(wanted, NULL, 10))
    return 0;
  fprintf(stderr, "system: failing call %s, %s, as asked\n", wanted, function);
  return 1;
}

#define FALLIBLE(Result, name, parameters, failure, ...)          \
  __attribute__((visibility("default"))) Result name parameters { \
    if (must_fail(__builtin_return_address(0), #name))            \
      return failure;                                             \
    return NEXT(name)(__VA_ARGS__);                               \
  }

FALLIBLE(void*, aligned_alloc, (size_t unit, size_t size), (errno = ENOMEM, NULL), unit, size)
FALLIBLE(void*, mmap, (void* at, size_t size, int rights, int flags, int fd, off_t offset),
         (errno = ENOMEM, MAP_FAILED), at, size, rights, flags, fd, offset)
FALLIBLE(int, munmap, (void* at, size_t size), (errno = EINVAL, -1), at, size)
FALLIBLE(int, madvise, (void* at, size_t size, int advice), (errno = EINVAL, -1), at, size, advice)
FALLIBLE(int, memfd_create, (const char* name, unsigned flags), (errno = EMFILE, -1), name, flags)
FALLIBLE(ssize_t, pwrite, (int fd, const void* from, size_t size, off_t offset),
         (errno = ENOSPC, -1), fd, from, size, offset)
FALLIBLE(int, close, (int fd), (errno = EIO, -1), fd)
FALLIBLE(int, sched_getaffinity, (pid_t pid, size_t size, cpu_set_t* set), (errno = EINVAL, -1),
         pid, size, set)
FALLIBLE(void*, dlopen, (const char* path, int flags),
         (pending_dlerror = "dlopen is told to fail", NULL), path, flags)
FALLIBLE(int, dlclose, (void* handle), (pending_dlerror = "dlclose is told to fail", -1), handle)

__attribute__((visibility("default"))) char* dlerror(void) {
  const char* pending = pending_dlerror;
  pending_dlerror = NULL;
  return pending || !next_dlerror ? (char*)pending : next_dlerror();
}
