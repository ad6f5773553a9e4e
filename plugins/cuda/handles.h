#pragma once

// The owner of each kind of handle that lives in a context. The context must outlive them.

#include "common/ownership/owner.h"
#include "plugins/cuda/primary_context.h"

namespace tenure::cuda {

#define TENURE_CUDA_OWNER(Name, Type, kind, release)                                             \
  struct Release##Name {                                                                         \
    using Handle = Type;                                                                         \
    static constexpr Resource kKind = Resource::kind;                                            \
    Status operator()(Handle handle) const {                                                     \
      return context->run(                                                                       \
          [&] { return context->check_release(context->library().release(handle), #release); }); \
    }                                                                                            \
    const PrimaryContext* context;                                                               \
  };                                                                                             \
  using Owned##Name = Owner<Release##Name>

TENURE_CUDA_OWNER(DeviceMemory, CUdeviceptr, kAllocation, cuMemFree);
TENURE_CUDA_OWNER(HostMemory, void*, kAllocation, cuMemFreeHost);
TENURE_CUDA_OWNER(Registration, void*, kPin, cuMemHostUnregister);
TENURE_CUDA_OWNER(Module, CUmodule, kModule, cuModuleUnload);
TENURE_CUDA_OWNER(Stream, CUstream, kStream, cuStreamDestroy);
TENURE_CUDA_OWNER(Event, CUevent, kEvent, cuEventDestroy);
TENURE_CUDA_OWNER(PeerAccess, CUcontext, kMapping, cuCtxDisablePeerAccess);

#undef TENURE_CUDA_OWNER

}  // namespace tenure::cuda
