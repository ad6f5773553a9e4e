// Device, managed, pinned and registered memory.

#include <cstdlib>
#include <fstream>

#include "check/events/driver_listener.h"
#include "sim/cuda/call.h"
#include "sim/driver_support/heap_blocks.h"
#include "sim/driver_support/threads.h"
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
  call.library.belongings.add(call.outer_name, context, allocation->base, bytes);
  *output = std::bit_cast<Pointer>(allocation->base);
  if (tenure::check::DriverListener* const listener = tenure::check::driver_listener)
    listener->allocated(allocation->base);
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
  for (const Context* context : call.library.all_contexts())
    if (context->device == allocation.device)
      context->drain();
  call.library.belongings.remove(allocation.base);
  if (!call.memory.free(allocation))
    call.diagnose(call.memory.explain_free(allocation.base));
  call.healthy_context();
}

void free_at(Call& call, Address address, MemoryKind kind, MemoryKind other_kind) {
  call.current_context();
  if (address == 0)
    return;
  const AllocationPtr allocation = find_to_free(call, address, kind, other_kind);
  if (tenure::check::DriverListener* const listener = tenure::check::driver_listener)
    listener->will_free(address, allocation->bytes);
  wait_and_free(call, *allocation);
}

/// Memory that the driver does not know has zero for every attribute.
void give_attribute(Call& call, void* output, CUpointer_attribute attribute,
                    const Allocation* allocation, Address address) {
  static const Allocation kUnknown{};
  const Allocation& known = allocation != nullptr ? *allocation : kUnknown;
  const auto give_as = [&]<class T>(T value) {
    give(static_cast<T*>(output), allocation != nullptr ? value : T{});
  };
  const bool is_managed = known.kind == MemoryKind::kManaged;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return give_as(handle_of(&call.device(known.device)));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return give_as(
          unsigned{known.is_on_device() || is_managed ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST});
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return give_as(known.is_on_device() ? 0 : address);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return give_as(address);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return give_as(static_cast<unsigned>(is_managed));
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return give_as(known.device);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give_as(known.base);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return give_as(known.bytes);
    default: throw Refusal{CUDA_ERROR_INVALID_VALUE};
  }
}

/// Whether the process has mapped all of the range, and with the right to write if that is asked.
bool is_mapped(Address start, uint64_t bytes, Access access) {
  const Address end = start + bytes;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; start < end && std::getline(maps, line);) {
    char* rest = nullptr;
    const Address first = std::strtoull(line.c_str(), &rest, 16);
    const Address last = std::strtoull(rest + 1, &rest, 16);
    const bool allows = access == Access::kRead ? rest[1] == 'r' : rest[2] == 'w';
    if (first <= start && start < last && allows)
      start = last;
  }
  return start >= end;
}

}  // namespace

void tenure_mark_usable(uint64_t base, uint64_t bytes) {
  run_or_end([&] { Library::instance().driver.mark_usable(base, bytes); });
}

uint64_t tenure_allocate_heap_block(uint64_t heap, uint64_t bytes, uint64_t alignment) {
  return run_or_end(
      [&] { return allocate_heap_block(Library::instance().driver, heap, bytes, alignment); });
}

void tenure_free_heap_block(uint64_t block) {
  run_or_end([&] { free_heap_block(Library::instance().driver, block); });
}

int tenure_is_checking() { return Library::instance().driver.observer() != nullptr; }

void tenure_note_data(const tenure_data_event* event) {
  run_or_end([&] { Library::instance().driver.note_data(*event); });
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
    healthy(stream->context)
        .submit(*stream, [&library = call.library, name = call.name(), allocation,
                          transfer = call.transfer(address, 0, allocation->bytes)](Past& past) {
          Driver& driver = library.driver;
          // It races with any use that it does not follow, as a write would.
          note_transfer(driver, transfer, past);
          library.belongings.remove(allocation->base);
          if (!driver.memory().free(*allocation))
            driver.report_mistake(driver.memory().explain_free(allocation->base), name);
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
    const Context& context = call.healthy_context();
    require(address != nullptr && bytes != 0 && flags < 16 && bits_of(address) < kHostAddressEnd);
    const bool is_read_only = (flags & CU_MEMHOSTREGISTER_READ_ONLY) != 0;
    require(bytes < kHostAddressEnd &&
            is_mapped(bits_of(address), bytes, is_read_only ? Access::kRead : Access::kWrite));
    const AllocationPtr range = call.memory.register_host(
        address, bytes, kAllDevices, Memory::HostAddress::kSame, context.device);
    require(range != nullptr, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    range->writable = !is_read_only;
    call.library.belongings.add(call.outer_name, context, range->base, bytes);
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

CUresult cuMemGetAddressRange_v2(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return Call::run(__func__, [&](Call& call) {
    call.current_context();
    const AllocationPtr allocation = call.memory.find(address);
    // GCC's runtime asks before each copy and free, and so never makes the call that is wrong.
    if (!allocation && address >= kHostAddressEnd)
      call.library.driver.report_mistake(call.memory.explain_copy(address, 1, Access::kRead),
                                         "cuMemGetAddressRange");
    require(allocation != nullptr, CUDA_ERROR_NOT_FOUND);
    if (base != nullptr)
      *base = allocation->base;
    if (bytes != nullptr)
      *bytes = allocation->bytes;
  });
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return Call::run(__func__, [&](Call& call) {
    const AllocationPtr allocation = call.memory.find(address);
    require(allocation &&
            (attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || !allocation->is_on_device()));
    give_attribute(call, value, attribute, allocation.get(), address);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  return Call::run(__func__, [&](Call& call) {
    require(attributes != nullptr && values != nullptr);
    const AllocationPtr allocation = call.memory.find(address);
    for (unsigned i = 0; i < count; ++i)
      give_attribute(call, values[i], attributes[i], allocation.get(), address);
  });
}
