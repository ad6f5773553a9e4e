#pragma once

#include <map>

#include "common/device/backend.h"
#include "common/rpc/heap.h"

namespace tenure::rpc {

/// The heap as kernels see it. Where the driver checks accesses, each block is one of the driver's
/// own, so that an overrun or a use after free is seen. `range` then only counts what is in use.
class KernelHeap {
 public:
  KernelHeap(DeviceRange range, backend::Driver::HeapChecker checker)
      : start_(range.start), heap_(range), checker_(checker) {}
  KernelHeap(const KernelHeap&) = delete;
  KernelHeap& operator=(const KernelHeap&) = delete;
  ~KernelHeap();

  std::optional<DeviceAddress> allocate(uint64_t bytes);
  /// Answers false if no live block starts there, unless the driver has reported that itself.
  bool free(DeviceAddress address);
  std::vector<uint64_t> live_sizes() const { return heap_.live_sizes(); }

 private:
  const DeviceAddress start_;
  Heap heap_;
  const backend::Driver::HeapChecker checker_;
  /// From each of the driver's blocks to the room that is counted for it.
  std::map<DeviceAddress, DeviceAddress> rooms_;
};

}  // namespace tenure::rpc
