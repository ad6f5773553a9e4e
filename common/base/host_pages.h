#pragma once

#include <sys/mman.h>

#include <cstdint>

namespace tenure {

inline constexpr uint64_t kHostPageBytes = 4096;

/// Whether the process has every page of the range.
inline bool are_pages_mapped(uint64_t begin, uint64_t end) {
  const uint64_t first_page = begin / kHostPageBytes * kHostPageBytes;
  // This fails for a page that is not mapped, and does nothing to the others.
  return msync(reinterpret_cast<void*>(first_page), end - first_page, MS_ASYNC) == 0;
}

}  // namespace tenure
