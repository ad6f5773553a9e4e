// Allocating and freeing.

#include "sim/cudart/memory.h"

#include <array>

#include "sim/cudart/contexts.h"
#include "sim/cudart/registry.h"

namespace tenure::sim::cudart {
namespace {

/// `allocate(address)` is the driver's function, which refuses what the runtime answers with null.
template <class Allocate>
void allocate_or_null(void** output, size_t bytes, Allocate allocate) {
  give(output, nullptr);
  CUdeviceptr address = 0;
  if (bytes != 0)
    check(allocate(&address));
  *output = pointer_to(address);
}

void allocate_on_device(void** output, size_t bytes) {
  allocate_or_null(output, bytes,
                   [&](CUdeviceptr* address) { return cuMemAlloc_v2(address, bytes); });
}

void allocate_in_stream(void** output, size_t bytes, cudaStream_t stream) {
  allocate_or_null(output, bytes, [&](CUdeviceptr* address) {
    return cuMemAllocAsync(address, bytes, meant(stream));
  });
}

void allocate_on_host(void** output, size_t bytes, unsigned flags) {
  give(output, nullptr);
  if (bytes != 0)
    check(cuMemHostAlloc(output, bytes, flags));
}

cudaPitchedPtr allocate_rows(cudaExtent extent) {
  constexpr size_t kAlignment = 512;
  cudaPitchedPtr rows{nullptr, (extent.width + kAlignment - 1) / kAlignment * kAlignment,
                      extent.width, extent.height};
  size_t bytes = 0;
  require(rows.pitch >= extent.width &&
              !__builtin_mul_overflow(rows.pitch, extent.height, &bytes) &&
              !__builtin_mul_overflow(bytes, extent.depth, &bytes),
          cudaErrorMemoryAllocation);
  allocate_on_device(&rows.ptr, bytes);
  return rows;
}

/// Each device has its default pool and no other. The handle is the device's number, plus one.
cudaMemPool_t pool_of(int device) {
  contexts().retain(device);
  return static_cast<cudaMemPool_t>(pointer_to(device + 1));
}

CUcontext context_of(cudaMemPool_t pool) {
  require(address_of(pool) - 1 < INT32_MAX);
  return contexts().retain(static_cast<int>(address_of(pool) - 1));
}

}  // namespace

cudaPointerAttributes describe_pointer(const void* address) {
  constexpr int kNoDevice = -2;
  cudaPointerAttributes found{};
  unsigned type = 0;
  unsigned is_managed = 0;
  std::array attributes = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                           CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                           CU_POINTER_ATTRIBUTE_HOST_POINTER};
  void* values[] = {&type, &is_managed, &found.device, static_cast<void*>(&found.devicePointer),
                    static_cast<void*>(&found.hostPointer)};
  check(cuPointerGetAttributes(attributes.size(), attributes.data(), values, address_of(address)));
  if (type == 0)
    return {cudaMemoryTypeUnregistered, kNoDevice, nullptr, const_cast<void*>(address)};
  found.type = is_managed != 0 ? cudaMemoryTypeManaged : static_cast<cudaMemoryType>(type);
  return found;
}

void check_managed_range(const void* address, size_t bytes) {
  const auto is_managed = [](const void* at) {
    return describe_pointer(at).type == cudaMemoryTypeManaged;
  };
  require((is_managed(address) &&
           (bytes == 0 || is_managed(pointer_to(address_of(address) + bytes - 1)))) ||
          device_attribute(contexts().current_device(),
                           CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0);
}

}  // namespace tenure::sim::cudart

using namespace tenure::sim::cudart;

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return serve_in_context(__func__, [&] {
    size_t ignored = 0;
    check(cuMemGetInfo_v2(free_bytes != nullptr ? free_bytes : &ignored,
                          total_bytes != nullptr ? total_bytes : &ignored));
  });
}

cudaError_t cudaMalloc(void** address, size_t bytes) {
  return serve_in_context(__func__, [&] { allocate_on_device(address, bytes); });
}

cudaError_t cudaMallocPitch(void** address, size_t* pitch, size_t width, size_t height) {
  return serve_in_context(__func__, [&] {
    require(address != nullptr && pitch != nullptr);
    const cudaPitchedPtr rows = allocate_rows({width, height, 1});
    *address = rows.ptr;
    *pitch = rows.pitch;
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
  return serve_in_context(__func__, [&] {
    require(volume != nullptr);
    *volume = allocate_rows(extent);
  });
}

cudaError_t cudaMallocManaged(void** address, size_t bytes, unsigned flags) {
  return serve_in_context(__func__, [&] {
    allocate_or_null(address, bytes,
                     [&](CUdeviceptr* found) { return cuMemAllocManaged(found, bytes, flags); });
  });
}

cudaError_t cudaMallocAsync(void** address, size_t bytes, cudaStream_t stream) {
  return serve_in_context(__func__, [&] { allocate_in_stream(address, bytes, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** address, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t /*stream*/) {
  return serve(__func__, [&] {
    const ScopedContext owner(context_of(pool));
    allocate_in_stream(address, bytes, nullptr);
  });
}

cudaError_t cudaFree(void* address) { return forward(__func__, cuMemFree_v2, address_of(address)); }

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return serve_in_context(__func__, [&] {
    if (address != nullptr)
      check(cuMemFreeAsync(address_of(address), meant(stream)));
  });
}

cudaError_t cudaMallocHost(void** address, size_t bytes) {
  return serve_in_context(__func__, [&] { allocate_on_host(address, bytes, 0); });
}

cudaError_t cudaHostAlloc(void** address, size_t bytes, unsigned flags) {
  return serve_in_context(__func__, [&] { allocate_on_host(address, bytes, flags); });
}

cudaError_t cudaFreeHost(void* address) { return forward(__func__, cuMemFreeHost, address); }

cudaError_t cudaHostRegister(void* address, size_t bytes, unsigned flags) {
  return forward(__func__, cuMemHostRegister_v2, address, bytes, flags);
}

cudaError_t cudaHostUnregister(void* address) {
  return forward(__func__, cuMemHostUnregister, address);
}

cudaError_t cudaHostGetDevicePointer(void** device_address, void* address, unsigned flags) {
  return serve_in_context(__func__, [&] {
    CUdeviceptr found = 0;
    check(cuMemHostGetDevicePointer_v2(&found, address, flags));
    give(device_address, pointer_to(found));
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  return serve_in_context(__func__, [&] { give(attributes, describe_pointer(address)); });
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return serve(__func__,
               [&] { give(address, pointer_to(registry().variable_of(symbol).address)); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return serve(__func__, [&] { give(bytes, registry().variable_of(symbol).bytes); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return serve(__func__, [&] { give(pool, pool_of(device)); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return serve(__func__, [&] { give(pool, pool_of(device)); });
}

// A pool keeps nothing that has been freed, which these two only allow it to.

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return serve(__func__, [&] {
    context_of(pool);
    require(value != nullptr && attribute >= cudaMemPoolReuseFollowEventDependencies);
    if (attribute > cudaMemPoolAttrReleaseThreshold)
      lack("the statistics of memory pools");
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*kept_bytes*/) {
  return serve(__func__, [&] { context_of(pool); });
}
