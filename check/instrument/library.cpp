// The C library's functions that read or write many bytes. With the linker's --wrap, the program's
// calls come here, and those of other libraries do not.

#include <sys/types.h>

#include <cstdio>

#include "check/instrument/program.h"

namespace tenure::check::instrument {
namespace {

void note_move(void* to, const void* from, size_t bytes, uintptr_t code) {
  if (is_watched(from, bytes) || is_watched(to, bytes))
    hooks->move(reinterpret_cast<uintptr_t>(to), reinterpret_cast<uintptr_t>(from), bytes, code);
}

}  // namespace

extern "C" {

void* __real_memcpy(void*, const void*, size_t);
TENURE_WRAPPER void* __wrap_memcpy(void* to, const void* from, size_t bytes) {
  note_move(to, from, bytes, TENURE_CALLER);
  return __real_memcpy(to, from, bytes);
}

void* __real_memmove(void*, const void*, size_t);
TENURE_WRAPPER void* __wrap_memmove(void* to, const void* from, size_t bytes) {
  note_move(to, from, bytes, TENURE_CALLER);
  return __real_memmove(to, from, bytes);
}

TENURE_WRAPPER void* __wrap_memset(void* to, int value, size_t bytes) {
  note_use(to, bytes, Use::kWrite, TENURE_CALLER);
  return __real_memset(to, value, bytes);
}

int __real_memcmp(const void*, const void*, size_t);
TENURE_WRAPPER int __wrap_memcmp(const void* a, const void* b, size_t bytes) {
  note_use(a, bytes, Use::kRead, TENURE_CALLER);
  note_use(b, bytes, Use::kRead, TENURE_CALLER);
  return __real_memcmp(a, b, bytes);
}
[[gnu::alias("__wrap_memcmp")]] TENURE_WRAPPER int __wrap_bcmp(const void*, const void*, size_t);

size_t __real_fwrite(const void*, size_t, size_t, FILE*);
TENURE_WRAPPER size_t __wrap_fwrite(const void* from, size_t size, size_t count, FILE* file) {
  note_use(from, size * count, Use::kRead, TENURE_CALLER);
  return __real_fwrite(from, size, count, file);
}

size_t __real_fread(void*, size_t, size_t, FILE*);
TENURE_WRAPPER size_t __wrap_fread(void* to, size_t size, size_t count, FILE* file) {
  const size_t done = __real_fread(to, size, count, file);
  note_use(to, size * done, Use::kWrite, TENURE_CALLER);
  return done;
}

ssize_t __real_write(int, const void*, size_t);
TENURE_WRAPPER ssize_t __wrap_write(int file, const void* from, size_t bytes) {
  note_use(from, bytes, Use::kRead, TENURE_CALLER);
  return __real_write(file, from, bytes);
}

ssize_t __real_read(int, void*, size_t);
TENURE_WRAPPER ssize_t __wrap_read(int file, void* to, size_t bytes) {
  const ssize_t done = __real_read(file, to, bytes);
  note_use(to, done > 0 ? done : 0, Use::kWrite, TENURE_CALLER);
  return done;
}

// std::ostream::write.
[[gnu::weak]] void* __real__ZNSo5writeEPKcl(void*, const char*, ssize_t);
TENURE_WRAPPER void* __wrap__ZNSo5writeEPKcl(void* stream, const char* from, ssize_t bytes) {
  note_use(from, bytes, Use::kRead, TENURE_CALLER);
  return __real__ZNSo5writeEPKcl(stream, from, bytes);
}
}

}  // namespace tenure::check::instrument
