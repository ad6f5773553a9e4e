#include "plugins/amdgpu/context.h"

#include "common/device/program_memory.h"
#include "plugins/amdgpu/event.h"
#include "plugins/amdgpu/module.h"
#include "plugins/amdgpu/stream.h"

namespace tenure::amdgpu {
namespace {

class DeviceMemory final : public backend::Memory {
 public:
  DeviceMemory(Runtime& runtime, Allocation allocation)
      : runtime_(runtime), allocation_(std::move(allocation)) {
    const std::lock_guard lock(runtime_.sharing_mutex);
    runtime_.shareable.insert(allocation_.get());
  }
  ~DeviceMemory() override {
    const std::lock_guard lock(runtime_.sharing_mutex);
    runtime_.shareable.erase(allocation_.get());
  }

  DeviceAddress address() const override { return DeviceAddress(allocation_.get()); }

 private:
  Runtime& runtime_;
  Allocation allocation_;
};

class HostMemory final : public backend::Memory {
 public:
  explicit HostMemory(PinnedMemory::Use use) : use_(std::move(use)) {}
  DeviceAddress address() const override { return use_.address; }

 private:
  PinnedMemory::Use use_;
};

}  // namespace

Result<std::unique_ptr<backend::Memory>> Context::allocate(size_t bytes, MemoryKind kind) {
  if (kind == MemoryKind::kDevice)
    return std::make_unique<DeviceMemory>(
        runtime_, TENURE_TRY(amdgpu::allocate(runtime_.hsa, agent_.device_pool, bytes, {})));
  // Fine-grained host memory is coherent with running kernels, so it serves as managed memory too.
  return std::make_unique<HostMemory>(
      TENURE_TRY(runtime_.pinned_memory.allocate(agent_.host.fine_grained_pool, bytes)));
}

Result<std::unique_ptr<backend::Memory>> Context::pin(std::span<std::byte> host_memory) {
  return std::make_unique<HostMemory>(
      TENURE_TRY(runtime_.pinned_memory.pin(host_memory, agent_.handle)));
}

Result<std::unique_ptr<backend::Module>> Context::load(const Image& image) {
  return load_module(runtime_, agent_, image);
}

Result<std::unique_ptr<backend::Stream>> Context::create_stream() {
  return std::make_unique<Stream>(runtime_, agent_, queues_, staging_, large_transfers_);
}

Result<std::unique_ptr<backend::Event>> Context::create_event() {
  return std::make_unique<Event>(runtime_);
}

Result<bool> Context::is_foreign_device_memory(const void* address) {
  return !is_program_memory(address) && TENURE_TRY(runtime_.pinned_memory.is_gpu_address(address));
}

Context::NativeHandles Context::native_handles() {
  return {.context = this, .device = reinterpret_cast<void*>(agent_.handle.handle)};
}

}  // namespace tenure::amdgpu
