// Device, managed, pinned and registered memory.

#include <cstring>

#include "sim/cuda/call.h"
#include "tenure/memory_checker.h"

using namespace tenure::sim;
using namespace tenure::sim::cuda;

namespace {

/// All addresses are unified, so memory on the host is open to every device, whatever the flags.
template <class Pointer>
void allocate(Call& call, Pointer* output, const Context& context, MemoryKind kind, size_t bytes) {
  require(output != nullptr && bytes != 0);
  const AllocationPtr allocation =
      call.memory.allocate({.kind = kind,
                            .device = context.device,
                            .bytes = bytes,
                            .also_accessible = kind == MemoryKind::kDevice ? 0 : kAllDevices});
  require(allocation != nullptr, CUDA_ERROR_OUT_OF_MEMORY);
  *output = std::bit_cast<Pointer>(allocation->base);
}

AllocationPtr find_to_free(Call& call, Address address, MemoryKind kind, MemoryKind other_kind) {
  AllocationPtr allocation = call.memory.find(address);
  // Of managed memory, only a module's variables have names.
  if (!allocation || allocation->base != address || !allocation->name.empty() ||
      (allocation->kind != kind && allocation->kind != other_kind))
    call.diagnose(call.memory.explain_free(address));
  return allocation;
}

/// The real driver waits for the device here too.
void wait_and_free(Call& call, Allocation& allocation) {
  call.device(allocation.device).synchronize();
  if (!call.memory.free(allocation))
    call.diagnose(call.memory.explain_free(allocation.base));
  call.healthy_context();
}

void free_at(Call& call, Address address, MemoryKind kind, MemoryKind other_kind) {
  call.current_context();
  if (address != 0)
    wait_and_free(call, *find_to_free(call, address, kind, other_kind));
}

template <class T>
void give_untyped(void* output, T value) {
  std::memcpy(output, &value, sizeof value);
}

}  // namespace

void tenure_mark_usable(uint64_t base, uint64_t bytes) {
  Library::instance().driver.mark_usable(base, bytes);
}

CUresult cuMemGetInfo_v2(size_t* free_bytes, size_t* total_bytes) {
  return Call::run(__func__, [&](Call& call) {
    give(free_bytes, call.memory.available(call.healthy_context().device));
    give(total_bytes, call.library.driver.settings().memory_bytes);
  });
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  return Call::run(__func__, [&](Call& call) {
    allocate(call, address, call.healthy_context(), MemoryKind::kDevice, bytes);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return Call::run(__func__, [&](Call& call) {
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST);
    allocate(call, address, call.healthy_context(), MemoryKind::kManaged, bytes);
  });
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  return Call::run(__func__, [&](Call& call) {
    free_at(call, address, MemoryKind::kDevice, MemoryKind::kManaged);
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  return Call::run(__func__, [&](Call& call) {
    allocate(call, address, healthy(call.stream(stream)->context), MemoryKind::kDevice, bytes);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Stream> stream = call.stream(handle);
    const AllocationPtr allocation =
        find_to_free(call, address, MemoryKind::kDevice, MemoryKind::kDevice);
    healthy(stream->context).submit(*stream, [&driver = call.library.driver, allocation] {
      if (!driver.memory().free(*allocation))
        driver.report_mistake(driver.memory().explain_free(allocation->base), "cuMemFreeAsync");
    });
  });
}

CUresult cuMemAllocHost_v2(void** address, size_t bytes) {
  return Call::run(__func__, [&](Call& call) {
    allocate(call, address, call.healthy_context(), MemoryKind::kPinned, bytes);
  });
}

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned flags) {
  return Call::run(__func__, [&](Call& call) {
    require(flags < 8);
    allocate(call, address, call.healthy_context(), MemoryKind::kPinned, bytes);
  });
}

CUresult cuMemFreeHost(void* address) {
  return Call::run(__func__, [&](Call& call) {
    free_at(call, bits_of(address), MemoryKind::kPinned, MemoryKind::kPinned);
  });
}

CUresult cuMemHostRegister_v2(void* address, size_t bytes, unsigned flags) {
  return Call::run(__func__, [&](Call& call) {
    const int device = call.healthy_context().device;
    require(address != nullptr && bytes != 0 && flags < 16 && bits_of(address) < kHostAddressEnd);
    require(call.memory.register_host(address, bytes, kAllDevices, Memory::HostAddress::kSame,
                                      device) != nullptr,
            CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  });
}

CUresult cuMemHostUnregister(void* address) {
  return Call::run(__func__, [&](Call& call) {
    call.current_context();
    const AllocationPtr range = call.memory.find(bits_of(address));
    if (!range || range->kind != MemoryKind::kRegistered || range->data != address)
      call.violate(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "no registered range starts there");
    wait_and_free(call, *range);
  });
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr* device_address, void* address, unsigned flags) {
  return Call::run(__func__, [&](Call& call) {
    call.healthy_context();
    const AllocationPtr allocation = call.memory.find(bits_of(address));
    require(flags == 0 && allocation && !allocation->is_on_device());
    give(device_address, bits_of(address));
  });
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return Call::run(__func__, [&](Call& call) {
    const AllocationPtr allocation = call.memory.find(address);
    require(value != nullptr && allocation);
    const bool is_managed = allocation->kind == MemoryKind::kManaged;
    switch (attribute) {
      case CU_POINTER_ATTRIBUTE_CONTEXT:
        return give_untyped(value, bits_of(&call.device(allocation->device)));
      case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return give_untyped(value, allocation->is_on_device() || is_managed ? CU_MEMORYTYPE_DEVICE
                                                                            : CU_MEMORYTYPE_HOST);
      case CU_POINTER_ATTRIBUTE_HOST_POINTER: require(!allocation->is_on_device()); [[fallthrough]];
      case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return give_untyped(value, address);
      case CU_POINTER_ATTRIBUTE_IS_MANAGED: return give_untyped<unsigned>(value, is_managed);
      case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return give_untyped(value, allocation->device);
      case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give_untyped(value, allocation->base);
      case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return give_untyped(value, allocation->bytes);
      default: throw Refusal{CUDA_ERROR_INVALID_VALUE};
    }
  });
}
