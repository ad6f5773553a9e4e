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

CUresult register_range(const Library& library, void* start, size_t bytes) {
  constexpr unsigned kFlags = CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP;
  const CUresult result = library.cuMemHostRegister(start, bytes, kFlags);
  // Pages that the host cannot write need a flag, which would keep kernels from writing others.
  if (result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_OPERATING_SYSTEM) {
    const CUresult again =
        library.cuMemHostRegister(start, bytes, kFlags | CU_MEMHOSTREGISTER_READ_ONLY);
    if (again == CUDA_SUCCESS || again == CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED)
      return again;
  }
  return result;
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

  TENURE_TRY(context.run([&] {
    return context.library().check(register_range(context.library(), first, host_memory.size()),
                                   "cuMemHostRegister");
  }));
  OwnedRegistration registration(first, {&context});
  CUdeviceptr address = 0;
  TENURE_TRY(TENURE_CUDA_IN(context, cuMemHostGetDevicePointer, &address, first, 0));
  return make_memory(DeviceAddress(address), std::move(registration));
}

Result<HostSide> ask_about(const Library& library, const void* address) {
  unsigned type = 0;
  unsigned is_managed = 0;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void* values[] = {&type, &is_managed};
  // It needs no context. For memory that it does not know, the documents promise both zeros and
  // this error.
  const CUresult result =
      library.cuPointerGetAttributes(2, attributes, values, DeviceAddress(address).value());
  if (result != CUDA_ERROR_INVALID_CONTEXT)
    TENURE_TRY(library.check(result, "cuPointerGetAttributes"));
  if (is_managed != 0)
    return HostSide::kManaged;
  if (type == CU_MEMORYTYPE_DEVICE)
    return HostSide::kDevice;
  return type == CU_MEMORYTYPE_HOST ? HostSide::kPinned : HostSide::kPageable;
}

Result<bool> is_partly_pinned(const PrimaryContext& context, Bytes host) {
  const Library& library = context.library();
  const CUdeviceptr first = DeviceAddress(host.data()).value();
  if (TENURE_TRY(ask_about(library, host.data())) == HostSide::kPinned) {
    CUdeviceptr start = 0;
    size_t bytes = 0;
    CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void* values[] = {&start, &bytes};
    TENURE_TRY(TENURE_CUDA(library, cuPointerGetAttributes, 2, attributes, values, first));
    return first + host.size() > start + bytes;
  }
  // No query finds a pin in the middle of a range, but trying to pin all of it does.
  return context.run([&]() -> Result<bool> {
    void* const start = const_cast<std::byte*>(host.data());
    const CUresult result = register_range(library, start, host.size());
    const OwnedRegistration undone =
        result == CUDA_SUCCESS ? OwnedRegistration(start, {&context}) : OwnedRegistration();
    return result == CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  });
}

}  // namespace tenure::cuda
