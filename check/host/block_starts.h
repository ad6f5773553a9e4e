#pragma once

#include <sys/mman.h>

#include <array>
#include <atomic>

#include "check/events/types.h"
#include "common/base/host_range.h"

namespace tenure::check {

/// A byte for each address at which a block of the heap can begin. It takes no lock and no search,
/// so that malloc and free stay quick. A static one starts as zeros, and takes memory only where it
/// is written.
class BlockStarts {
 public:
  static constexpr size_t kAlignment = 8;

  uint8_t get(HostAddress address) {
    uint8_t* const leaf = leaf_of(address).load(std::memory_order_acquire);
    return leaf != nullptr ? entry(leaf, address).load(std::memory_order_relaxed) : 0;
  }

  /// False if there is no memory for it.
  bool set(HostAddress address, uint8_t value) {
    const std::atomic_ref slot = leaf_of(address);
    uint8_t* leaf = slot.load(std::memory_order_acquire);
    if (leaf == nullptr) [[unlikely]] {
      void* const pages = mmap(nullptr, kLeafBytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (pages == MAP_FAILED)
        return false;
      if (slot.compare_exchange_strong(leaf, static_cast<uint8_t*>(pages)))
        leaf = static_cast<uint8_t*>(pages);
      else
        munmap(pages, kLeafBytes);
    }
    entry(leaf, address).store(value, std::memory_order_relaxed);
    return true;
  }

 private:
  static constexpr size_t kLeafSpan = size_t{64} << 20;
  static constexpr size_t kLeafBytes = kLeafSpan / kAlignment;

  static std::atomic_ref<uint8_t> entry(uint8_t* leaf, HostAddress address) {
    return std::atomic_ref(leaf[address % kLeafSpan / kAlignment]);
  }

  std::atomic_ref<uint8_t*> leaf_of(HostAddress address) {
    return std::atomic_ref(leaves_[address / kLeafSpan]);
  }

  /// It has no initialiser, since malloc is called before constructors are.
  std::array<uint8_t*, kHostAddressEnd / kLeafSpan> leaves_;
};

}  // namespace tenure::check
