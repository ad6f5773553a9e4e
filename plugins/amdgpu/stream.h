#pragma once

#include "common/device/backend.h"
#include "common/device/large_transfers.h"
#include "plugins/amdgpu/operation_chain.h"
#include "plugins/amdgpu/runtime.h"
#include "plugins/amdgpu/stopwatch.h"

namespace tenure::amdgpu {

/// HSA has no streams. This one chains packets on a shared queue and copies on the runtime's
/// engines, each depending on the signal of the one before it.
class Stream final : public backend::Stream {
 public:
  Stream(Runtime& runtime, const Agent& agent, QueuePool& queues, StagingPool& staging,
         LargeTransfers& large_transfers)
      : runtime_(runtime),
        agent_(agent),
        large_transfers_(large_transfers),
        chain_(runtime, agent.handle, queues, staging) {}

  Status upload(DeviceAddress to, Bytes from) override;
  Status download(std::span<std::byte> to, DeviceAddress from) override;
  Status copy(backend::Context& destination, DeviceAddress to, DeviceAddress from,
              size_t bytes) override;
  Status fill(DeviceRange range, Bytes pattern) override;
  Status launch(const backend::Launch& launch) override;

  Status record(backend::Event& event) override;
  Status wait(backend::Event& event) override;

  Result<std::unique_ptr<backend::Stopwatch>> create_stopwatch() override {
    return std::make_unique<Stopwatch>(runtime_, agent_, stopwatch_);
  }

  Status synchronize() override { return chain_.synchronize(); }
  Result<bool> is_done() override { return chain_.is_done(); }

 private:
  using End = Copy::End;
  End on_device(DeviceAddress address) const { return {address.pointer(), agent_.handle}; }
  End on_host(void* address) const { return {address, agent_.host.handle}; }

  /// Queues a copy to `to` for each block of staging that `produce(block, offset)` fills.
  template <class Produce>
  Status upload_staged(DeviceRange to, Produce produce);
  Status fill_staged(DeviceRange range, Bytes pattern);
  Status end_transfer(size_t bytes);
  Result<bool> share_with_peer(End to, End from);
  Status submit_copy(OperationChain::Draft draft, End to, End from, size_t bytes);
  Status submit_packets(OperationChain::Draft draft, Queue& queue, std::span<const Packet> packets);

  Runtime& runtime_;
  const Agent& agent_;
  LargeTransfers& large_transfers_;
  OperationChain chain_;
  /// Set while an operation that is being queued is timed.
  Stopwatch* stopwatch_ = nullptr;
};

}  // namespace tenure::amdgpu
