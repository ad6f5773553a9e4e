#include "libc.h"

using namespace tenure;

TENURE_LIBC void* memset(void* block, int byte, u64 bytes) {
  for (u64 i = 0; i < bytes; ++i)
    static_cast<u8*>(block)[i] = byte;
  return block;
}

TENURE_LIBC void* memmove(void* to, const void* from, u64 bytes) {
  for (u64 done = 0; done < bytes; ++done) {
    const u64 i = to < from ? done : bytes - 1 - done;
    static_cast<u8*>(to)[i] = static_cast<const u8*>(from)[i];
  }
  return to;
}

TENURE_LIBC void* memcpy(void* to, const void* from, u64 bytes) { return memmove(to, from, bytes); }

TENURE_LIBC int memcmp(const u8* one, const u8* other, u64 bytes) {
  for (u64 i = 0; i < bytes; ++i)
    if (one[i] != other[i])
      return one[i] - other[i];
  return 0;
}

TENURE_LIBC int strcmp(const u8* one, const u8* other) {
  u64 i = 0;
  while (one[i] != '\0' && one[i] == other[i])
    ++i;
  return one[i] - other[i];
}

TENURE_LIBC u64 strlen(const char* text) { return length_of(text); }
