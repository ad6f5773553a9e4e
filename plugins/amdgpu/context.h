#pragma once

#include "common/device/backend.h"
#include "common/device/large_transfers.h"
#include "plugins/amdgpu/queue.h"
#include "plugins/amdgpu/runtime.h"
#include "plugins/amdgpu/staging_pool.h"

namespace tenure::amdgpu {

/// An opened GPU. It takes no queue and no memory until a stream needs them.
class Context final : public backend::Context {
 public:
  Context(Runtime& runtime, const Agent& agent)
      : runtime_(runtime),
        agent_(agent),
        staging_(runtime.hsa, agent),
        queues_(runtime.hsa, runtime.alarm, agent, runtime.options) {}

  const Agent& agent() const { return agent_; }

  Result<std::unique_ptr<backend::Memory>> allocate(size_t bytes, MemoryKind kind) override;
  Result<std::unique_ptr<backend::Memory>> pin(std::span<std::byte> host_memory) override;
  Result<std::unique_ptr<backend::Module>> load(const Image& image) override;
  Result<std::unique_ptr<backend::Stream>> create_stream() override;
  Result<std::unique_ptr<backend::Event>> create_event() override;
  Result<bool> is_foreign_device_memory(const void* address) override;
  NativeHandles native_handles() override;

 private:
  Runtime& runtime_;
  const Agent& agent_;
  StagingPool staging_;
  QueuePool queues_;
  LargeTransfers large_transfers_{*this};
};

}  // namespace tenure::amdgpu
