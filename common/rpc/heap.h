#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "common/device/types.h"

namespace tenure::rpc {

/// Hands out pieces of one range of device memory, with no driver call: a driver may make an
/// allocation or a free wait for the running kernel, which is itself waiting for the answer.
/// It takes the smallest gap that fits, and joins neighbouring gaps.
class Heap {
 public:
  static constexpr size_t kAlignment = 16;
  /// From LLVM 21 libc asks only for whole slabs, and finds a block's slab by rounding its address.
  static constexpr size_t kSlabBytes = 2 << 20;

  explicit Heap(DeviceRange range);

  static uint64_t alignment_for(uint64_t bytes) {
    return bytes != 0 && bytes % kSlabBytes == 0 ? kSlabBytes : kAlignment;
  }

  std::optional<DeviceAddress> allocate(uint64_t bytes);
  /// Answers false unless a live block starts there.
  bool free(DeviceAddress address);
  /// What was asked for, for each live block.
  std::vector<uint64_t> live_sizes() const;

 private:
  using Gaps = std::map<DeviceAddress, uint64_t>;

  void add_gap(DeviceAddress start, uint64_t bytes);
  /// Gives the gap's size.
  uint64_t remove_gap(Gaps::iterator gap);

  Gaps gaps_;
  std::set<std::pair<uint64_t, DeviceAddress>> gaps_by_size_;
  std::map<DeviceAddress, uint64_t> live_;
};

}  // namespace tenure::rpc
