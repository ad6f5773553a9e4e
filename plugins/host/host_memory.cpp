#include "plugins/host/host_memory.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>

#include "common/base/per_thread.h"

namespace tenure::host {
namespace {

size_t align_up(size_t value, size_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

struct FreeHeapBlock {
  using Handle = void*;
  static constexpr Resource kKind = Resource::kAllocation;
  Status operator()(void* block) const {
    std::free(block);
    return {};
  }
};

/// Memory at `address`, which lasts as long as `Storage` does.
template <class Storage>
class Block final : public backend::Memory {
 public:
  Block(Storage storage, DeviceAddress address) : storage_(std::move(storage)), address_(address) {}
  DeviceAddress address() const override { return address_; }

 private:
  Storage storage_;
  const DeviceAddress address_;
};

Result<std::unique_ptr<backend::Memory>> allocate_huge(size_t bytes) {
  // Arrays at the same offset in their huge pages compete for the same cache sets, so successive
  // blocks start at different ones.
  static constinit std::atomic<size_t> count = 0;
  const size_t stagger = count++ % 16 * (4096 + 4 * kCacheLine);

  Pages pages = TENURE_TRY(map_pages(align_up(stagger + bytes, kHugePage) + kHugePage));
  const DeviceAddress start(align_up(DeviceAddress(pages.get().data()).value(), kHugePage));
  // Only advice: without huge pages the block is merely slower to touch.
  madvise(pages.get().data(), pages.get().size(), MADV_HUGEPAGE);
  return std::make_unique<Block<Pages>>(std::move(pages), start + stagger);
}

}  // namespace

Result<std::unique_ptr<backend::Memory>> allocate_memory(size_t bytes) {
  if (bytes >= kSmallestHugeBlock)
    return allocate_huge(bytes);
  // Whole cache lines, so that two threads' blocks never share one.
  void* memory = std::aligned_alloc(kCacheLine, align_up(bytes, kCacheLine));
  if (memory == nullptr)
    return fail_with_errno("aligned_alloc");
  using HeapBlock = Owner<FreeHeapBlock>;
  return std::make_unique<Block<HeapBlock>>(HeapBlock(memory), DeviceAddress(memory));
}

std::unique_ptr<backend::Memory> borrow_memory(std::span<std::byte> memory) {
  return std::make_unique<Block<std::span<std::byte>>>(memory, DeviceAddress(memory.data()));
}

}  // namespace tenure::host
