#include "common/rpc/kernel_heap.h"

#include <algorithm>

namespace tenure::rpc {

KernelHeap::~KernelHeap() {
  for (const auto& [block, room] : rooms_)
    checker_.free(block.value());
}

std::optional<DeviceAddress> KernelHeap::allocate(uint64_t bytes) {
  const std::optional<DeviceAddress> room = heap_.allocate(bytes);
  if (!room || checker_.allocate == nullptr)
    return room;
  const DeviceAddress block(
      checker_.allocate(start_.value(), std::max<uint64_t>(bytes, 1), Heap::alignment_for(bytes)));
  if (block == DeviceAddress()) {
    heap_.free(*room);
    return std::nullopt;
  }
  rooms_.emplace(block, *room);
  return block;
}

bool KernelHeap::free(DeviceAddress address) {
  if (checker_.free == nullptr)
    return heap_.free(address);
  checker_.free(address.value());
  if (const auto known = rooms_.extract(address))
    heap_.free(known.mapped());
  return true;
}

}  // namespace tenure::rpc
