// Choosing, asking about and resetting devices.

#include <cstdio>

#include "sim/cudart/contexts.h"
#include "sim/cudart/registry.h"

using namespace tenure::sim::cudart;

namespace {

/// Host memory is always open to the devices, so cudaDeviceMapHost is always set.
constexpr unsigned kMapHost = 0x08;

}  // namespace

cudaError_t cudaDriverGetVersion(int* version) {
  return serve(__func__, [&] { check(cuDriverGetVersion(version)); });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return serve(__func__, [&] {
    give(count, 0);
    contexts().start();
    check(cuDeviceGetCount(count));
  });
}

cudaError_t cudaGetDevice(int* device) {
  return serve(__func__, [&] { give(device, contexts().current_device()); });
}

cudaError_t cudaSetDevice(int device) {
  return serve(__func__, [&] { check(cuCtxSetCurrent(contexts().retain(device))); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  return serve(__func__, [&] {
    contexts().retain(device);
    if (flags != 0)
      check(cuDevicePrimaryCtxSetFlags_v2(device, device_flags));
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return serve(__func__, [&] {
    int is_active = 0;
    check(cuDevicePrimaryCtxGetState(contexts().current_device(), flags, &is_active));
    *flags |= kMapHost;
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return serve(__func__,
               [&] { check(cuDevicePrimaryCtxSetFlags_v2(contexts().current_device(), flags)); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return serve(__func__, [&] {
    give(value, device_attribute(device, static_cast<CUdevice_attribute>(attribute)));
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int capacity, int device) {
  return serve(__func__, [&] {
    require(text != nullptr && capacity > 0);
    std::snprintf(text, capacity, "0000:%02X:00.0",
                  device_attribute(device, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID));
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return forward(__func__, cuCtxGetLimit, value, static_cast<CUlimit>(limit));
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return forward(__func__, cuCtxSetLimit, static_cast<CUlimit>(limit), value);
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return serve(__func__, [&] {
    contexts().start();
    check(cuDeviceCanAccessPeer(can_access, device, peer));
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return serve_in_context(__func__,
                          [&] { check(cuCtxEnablePeerAccess(contexts().retain(peer), flags)); });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return serve_in_context(__func__,
                          [&] { check(cuCtxDisablePeerAccess(contexts().retain(peer))); });
}

cudaError_t cudaDeviceSynchronize() { return forward(__func__, cuCtxSynchronize); }

/// NVIDIA's takes the context away from all its users. This gives back what the runtime has made
/// and its own reference, so that the OpenMP plugin can still release what it holds.
cudaError_t cudaDeviceReset() {
  return serve(__func__, [&] {
    const int device = contexts().current_device();
    const ScopedContext primary(contexts().retain(device));
    check(tenure_cuda_free_belongings());
    const std::vector<Registry::Image*> needed = registry().unload_all();
    contexts().release(device);
    for (Registry::Image* const image : needed)
      registry().load(*image);
  });
}
