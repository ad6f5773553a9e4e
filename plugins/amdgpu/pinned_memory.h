#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "common/device/program_memory.h"
#include "common/device/types.h"
#include "common/ownership/system.h"
#include "dynamic_hsa/library.h"
#include "plugins/amdgpu/agent.h"
#include "plugins/amdgpu/allocation.h"

namespace tenure::amdgpu {

/// The host memory that GPUs can reach. Thread-safe.
///
/// The runtime pins for the whole process and unpins by address, so every GPU shares one record of
/// each range that we pinned or allocated, and the range is released when its last use ends.
class PinnedMemory {
  struct Unlock {
    using Handle = void*;
    static constexpr Resource kKind = Resource::kPin;
    const hsa::Library* hsa;
    Status operator()(void* host) const { return TENURE_HSA(*hsa, hsa_amd_memory_unlock, host); }
  };

  /// It has an allocation or a lock, unless its pages were open to GPUs already.
  struct Range {
    Bytes host;
    DeviceAddress address;
    Allocation allocation;
    Owner<Unlock> lock;
    size_t uses = 0;
  };

  struct EndUse {
    PinnedMemory* registry;
    void operator()(Range* range) const;
  };

 public:
  struct Use {
    /// Of the first byte that was asked for.
    DeviceAddress address;
    /// Null for memory that another library pinned, which is not ours to keep or to release.
    std::unique_ptr<Range, EndUse> range;
  };

  PinnedMemory(const hsa::Library& hsa, std::span<const Agent> gpus);

  Result<Use> allocate(hsa_amd_memory_pool_t pool, size_t bytes);
  Result<Use> pin(std::span<std::byte> host, hsa_agent_t gpu);

  /// Set if `gpu` can copy to or from all of `host` with no staging. That may also be given by the
  /// address that pin() returned, or be device memory, which the host itself cannot read.
  Result<std::optional<Use>> find(Bytes host, hsa_agent_t gpu) {
    const bool may_ask = host.size() >= kLeastBytesWorthAsking || !is_program_memory(host.data());
    if (!may_ask && is_empty_.load(std::memory_order_relaxed))
      return std::nullopt;
    return look_up(host, gpu, may_ask);
  }

  /// Whether only GPUs can use `address`.
  Result<bool> is_gpu_address(const void* address) const;

 private:
  /// A smaller copy is staged sooner than the runtime can say whether it has to be.
  static constexpr size_t kLeastBytesWorthAsking = 32 * 1024;

  Result<std::optional<Use>> look_up(Bytes host, hsa_agent_t gpu, bool may_ask);
  bool is_owned_by_gpu(const PointerInfo& info) const;
  // These need the mutex.
  Range* overlapping(Bytes host);
  std::optional<Use> find_by_alias(Bytes alias);
  Use use(Range& range, const std::byte* from);
  Use add(Range range);

  const hsa::Library& hsa_;
  std::vector<hsa_agent_t> gpus_;

  std::mutex mutex_;
  std::map<const std::byte*, Range> ranges_;
  /// The same ranges, by the address at which GPUs reach them.
  std::map<DeviceAddress, Range*> aliases_;
  std::atomic<bool> is_empty_ = true;
};

}  // namespace tenure::amdgpu
