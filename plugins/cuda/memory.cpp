#include "plugins/cuda/memory.h"

#include "plugins/cuda/handles.h"

namespace tenure::cuda {
namespace {

template <class Owned>
class Memory final : public backend::Memory {
 public:
  Memory(DeviceAddress address, Owned owned) : address_(address), owned_(std::move(owned)) {}
  DeviceAddress address() const override { return address_; }

 private:
  DeviceAddress address_;
  Owned owned_;
};

template <class Owned>
std::unique_ptr<backend::Memory> make_memory(DeviceAddress address, Owned owned) {
  return std::make_unique<Memory<Owned>>(address, std::move(owned));
}

/// Where the device sees a byte of host memory. Unset unless that byte is pinned.
Result<std::optional<DeviceAddress>> find_pinned(const PrimaryContext& context, std::byte* byte) {
  return context.run([&]() -> Result<std::optional<DeviceAddress>> {
    CUdeviceptr address = 0;
    const CUresult result = context.library().cuMemHostGetDevicePointer(&address, byte, 0);
    if (result == CUDA_ERROR_INVALID_VALUE)
      return std::nullopt;
    TENURE_TRY(context.library().check(result, "cuMemHostGetDevicePointer"));
    return DeviceAddress(address);
  });
}

}  // namespace

Result<std::unique_ptr<backend::Memory>> allocate_memory(const PrimaryContext& context,
                                                         size_t bytes, MemoryKind kind) {
  if (kind == MemoryKind::kPinned) {
    void* pointer = nullptr;
    TENURE_TRY(TENURE_CUDA_IN(context, cuMemHostAlloc, &pointer, bytes,
                              CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
    return make_memory(DeviceAddress(pointer), OwnedHostMemory(pointer, {&context}));
  }

  CUdeviceptr address = 0;
  if (kind == MemoryKind::kManaged)
    TENURE_TRY(TENURE_CUDA_IN(context, cuMemAllocManaged, &address, bytes, CU_MEM_ATTACH_GLOBAL));
  else
    TENURE_TRY(TENURE_CUDA_IN(context, cuMemAlloc, &address, bytes));
  return make_memory(DeviceAddress(address), OwnedDeviceMemory(address, {&context}));
}

Result<std::unique_ptr<backend::Memory>> pin_memory(const PrimaryContext& context,
                                                    std::span<std::byte> host_memory) {
  std::byte* const first = host_memory.data();
  // Ask before registering: the error for memory that the driver itself allocated is unspecified.
  if (const auto address = TENURE_TRY(find_pinned(context, first))) {
    if (host_memory.size() > 1 && !TENURE_TRY(find_pinned(context, &host_memory.back())))
      return fail("only a part of the range is pinned already");
    return make_memory(*address, OwnedRegistration());
  }

  TENURE_TRY(TENURE_CUDA_IN(context, cuMemHostRegister, first, host_memory.size(),
                            CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP));
  OwnedRegistration registration(first, {&context});
  CUdeviceptr address = 0;
  TENURE_TRY(TENURE_CUDA_IN(context, cuMemHostGetDevicePointer, &address, first, 0));
  return make_memory(DeviceAddress(address), std::move(registration));
}

}  // namespace tenure::cuda
