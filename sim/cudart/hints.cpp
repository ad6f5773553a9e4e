// What CUDA documents as a preference that a device may ignore. Only the arguments are looked at.

#include "sim/cudart/memory.h"
#include "sim/cudart/registry.h"

using namespace tenure::sim::cudart;

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return serve_in_context(__func__, [&] { give(preference, cudaFuncCachePreferNone); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return serve_in_context(__func__, [&] { require(preference <= cudaFuncCachePreferEqual); });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference) {
  return serve(__func__, [&] {
    registry().function_of(kernel);
    require(preference <= cudaFuncCachePreferEqual);
  });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return serve_in_context(__func__, [&] { give(banks, cudaSharedMemBankSizeFourByte); });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
  return serve_in_context(__func__, [&] { require(banks <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig banks) {
  return serve(__func__, [&] {
    registry().function_of(kernel);
    require(banks <= cudaSharedMemBankSizeEightByte);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* address, size_t bytes,
                                     unsigned /*flags*/) {
  return serve_in_context(__func__, [&] { check_managed_range(address, bytes); });
}

// These do nothing unless NVIDIA's profiler is attached.
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

/// It cannot fail, so the lack of textures is told by the call that takes its result.
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}
