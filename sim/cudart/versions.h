#pragma once

// What differs between CUDA 12 and 13, for the one that TENURE_CUDA_MAJOR names. A test compares it
// with each toolkit's cuda_runtime_api.h.

#include "sim/cudart/types.h"

#if TENURE_CUDA_MAJOR == 12
#define TENURE_UNTIL_12(...) __VA_ARGS__
#else
#define TENURE_UNTIL_12(...)
#endif

// NOLINTBEGIN(readability-identifier-naming)
/// The members named `unused` stand for those that are zero, mostly about textures.
struct cudaDeviceProp {
  char name[256];
  CUuuid uuid;
  int unused_luid[3];
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  size_t memPitch;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  TENURE_UNTIL_12(int clockRate;)
  size_t totalConstMem;
  int major, minor;
  size_t textureAlignment, texturePitchAlignment;
  TENURE_UNTIL_12(int deviceOverlap;)
  int multiProcessorCount;
  TENURE_UNTIL_12(int kernelExecTimeoutEnabled;)
  int integrated, canMapHostMemory;
  TENURE_UNTIL_12(int computeMode, unused_linear_texture;)
  int unused_textures[39];
  size_t surfaceAlignment;
  int concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver;
  int asyncEngineCount, unifiedAddressing;
  TENURE_UNTIL_12(int memoryClockRate;)
  int memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, maxThreadsPerMultiProcessor;
  int streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported;
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor, managedMemory, unused_boards[3];
  TENURE_UNTIL_12(int singleToDoublePrecisionPerfRatio;)
  int pageableMemoryAccess, concurrentManagedAccess, computePreemptionSupported;
  int canUseHostPointerForRegisteredMem, cooperativeLaunch;
  TENURE_UNTIL_12(int cooperativeMultiDeviceLaunch;)
  size_t sharedMemPerBlockOptin;
  int unused_page_tables[2], maxBlocksPerMultiProcessor, accessPolicyMaxWindowSize;
  size_t reservedSharedMemPerBlock;
  int hostRegisterSupported, sparseCudaArraySupported, hostRegisterReadOnlySupported;
  int timelineSemaphoreInteropSupported, memoryPoolsSupported;
  int unused_rest[71];
};
// NOLINTEND(readability-identifier-naming)

#pragma GCC visibility push(default)
extern "C" {

cudaError_t cudaRuntimeGetVersion(int* version);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);

#if TENURE_CUDA_MAJOR == 12
cudaError_t cudaMemAdvise(const void* address, size_t bytes, cudaMemoryAdvise advice, int device);
cudaError_t cudaMemPrefetchAsync(const void* address, size_t bytes, int device,
                                 cudaStream_t stream);
#else
cudaError_t cudaMemAdvise(const void* address, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation place);
cudaError_t cudaMemPrefetchAsync(const void* address, size_t bytes, cudaMemLocation place,
                                 unsigned flags, cudaStream_t stream);
#endif

}  // extern "C"
#pragma GCC visibility pop
