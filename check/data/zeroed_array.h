#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace tenure::check {

/// Zeros that take memory only where they are written. Throws std::bad_alloc.
template <class T>
std::shared_ptr<T[]> make_zeroed_array(size_t count) {
  constexpr size_t kLargestFromHeap = 128 << 10;
  const size_t bytes = count * sizeof(T);
  if (bytes <= kLargestFromHeap)
    return std::make_shared<T[]>(count);
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    throw std::bad_alloc();
  return {static_cast<T*>(pages), [bytes](T* start) { munmap(start, bytes); }};
}

}  // namespace tenure::check
