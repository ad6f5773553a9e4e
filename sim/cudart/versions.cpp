#include "sim/cudart/versions.h"

#include "sim/cudart/contexts.h"
#include "sim/cudart/memory.h"
#include "sim/cudart/per_thread.h"

using namespace tenure::sim::cudart;

namespace {

void describe_device(cudaDeviceProp& found, int device) {
  const auto ask = [&](auto& member, CUdevice_attribute attribute) {
    member = device_attribute(device, attribute);
  };
  found = {};
  ask(found.sharedMemPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  ask(found.regsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  ask(found.warpSize, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  ask(found.memPitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH);
  ask(found.maxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  ask(found.maxThreadsDim[0], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  ask(found.maxThreadsDim[1], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y);
  ask(found.maxThreadsDim[2], CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
  ask(found.maxGridSize[0], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  ask(found.maxGridSize[1], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y);
  ask(found.maxGridSize[2], CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
  ask(found.totalConstMem, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
  ask(found.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  ask(found.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  ask(found.textureAlignment, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
  ask(found.texturePitchAlignment, CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT);
  ask(found.multiProcessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  ask(found.canMapHostMemory, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY);
  ask(found.concurrentKernels, CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS);
  ask(found.pciBusID, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID);
  ask(found.asyncEngineCount, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT);
  ask(found.unifiedAddressing, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING);
  ask(found.memoryBusWidth, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  ask(found.maxThreadsPerMultiProcessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  ask(found.streamPrioritiesSupported, CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED);
  ask(found.sharedMemPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  ask(found.regsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  ask(found.managedMemory, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY);
  ask(found.pageableMemoryAccess, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
  ask(found.concurrentManagedAccess, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
  ask(found.canUseHostPointerForRegisteredMem,
      CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
  ask(found.sharedMemPerBlockOptin, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  ask(found.maxBlocksPerMultiProcessor, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  ask(found.reservedSharedMemPerBlock, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  ask(found.hostRegisterSupported, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED);
  ask(found.hostRegisterReadOnlySupported, CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED);
  ask(found.memoryPoolsSupported, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
#if TENURE_CUDA_MAJOR == 12
  ask(found.clockRate, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  ask(found.memoryClockRate, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  ask(found.deviceOverlap, CU_DEVICE_ATTRIBUTE_GPU_OVERLAP);
#endif
  check(cuDeviceGetName(found.name, sizeof found.name, device));
  check(cuDeviceGetUuid_v2(&found.uuid, device));
  check(cuDeviceTotalMem_v2(&found.totalGlobalMem, device));
}

cudaError_t advise(const char* name, const void* address, size_t bytes, cudaMemoryAdvise advice) {
  return serve_in_context(name, [&] {
    require(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
    check_managed_range(address, bytes);
  });
}

cudaError_t prefetch(const void* address, size_t bytes) {
  return serve_in_context("cudaMemPrefetchAsync", [&] { check_managed_range(address, bytes); });
}

}  // namespace

cudaError_t cudaRuntimeGetVersion(int* version) {
  return serve(__func__, [&] { give(version, TENURE_CUDA_MAJOR * 1000); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return serve(__func__, [&] {
    require(properties != nullptr);
    describe_device(*properties, device);
  });
}

#if TENURE_CUDA_MAJOR == 12

cudaError_t cudaMemAdvise(const void* address, size_t bytes, cudaMemoryAdvise advice,
                          int /*device*/) {
  return advise(__func__, address, bytes, advice);
}

cudaError_t cudaMemPrefetchAsync(const void* address, size_t bytes, int /*device*/,
                                 cudaStream_t /*stream*/) {
  return prefetch(address, bytes);
}
TENURE_PER_THREAD(cudaMemPrefetchAsync, _ptsz)

// Other names that the headers of CUDA 12 give to the same things.
#pragma GCC visibility push(default)
extern "C" {

cudaError_t cudaGetDeviceProperties_v2(cudaDeviceProp* properties, int device) {
  return cudaGetDeviceProperties(properties, device);
}

cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}

cudaError_t cudaMemAdvise_v2(const void* address, size_t bytes, cudaMemoryAdvise advice) {
  return advise(__func__, address, bytes, advice);
}

cudaError_t cudaMemPrefetchAsync_v2(const void* address, size_t bytes) {
  return prefetch(address, bytes);
}
TENURE_PER_THREAD(cudaMemPrefetchAsync_v2, _ptsz)

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }

}  // extern "C"
#pragma GCC visibility pop

#else

cudaError_t cudaMemAdvise(const void* address, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation /*place*/) {
  return advise(__func__, address, bytes, advice);
}

cudaError_t cudaMemPrefetchAsync(const void* address, size_t bytes, cudaMemLocation /*place*/,
                                 unsigned /*flags*/, cudaStream_t /*stream*/) {
  return prefetch(address, bytes);
}
TENURE_PER_THREAD(cudaMemPrefetchAsync, _ptsz)

#endif
