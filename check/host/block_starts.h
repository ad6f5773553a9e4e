#pragma once

#include <sys/mman.h>

#include <array>
#include <atomic>

#include "check/events/types.h"
#include "common/base/host_range.h"

namespace tenure::check {

/// A byte for each address at which a block of the heap can begin. It takes no lock and no search,
/// so that malloc and free stay quick. It starts as zeros, and takes memory only where it is
/// written.
class BlockStarts {
 public:
  static constexpr size_t kAlignment = 8;

  uint8_t get(HostAddress address) const {
    uint8_t* const leaf = leaves_[address / kLeafSpan].load(std::memory_order_acquire);
    return leaf != nullptr ? entry(leaf, address).load(std::memory_order_relaxed) : 0;
  }

  /// False if there is no memory for it.
  bool set(HostAddress address, uint8_t value) {
    std::atomic<uint8_t*>& slot = leaves_[address / kLeafSpan];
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

  std::array<std::atomic<uint8_t*>, kHostAddressEnd / kLeafSpan> leaves_{};
};

}  // namespace tenure::check
