// What the runtimes of LLVM and GCC look up beyond the functions that dynamic_cuda declares. They
// give up if one name is missing, even one that they never call.

#include "sim/cuda/call.h"

using namespace tenure::sim::cuda;

namespace {

CUresult refuse(const char* name) {
  return Call::run(name, [&](Call& call) {
    call.lack(fmt::format("the software GPU does not support {}", name));
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// The first versions of these differ only where the second are more lenient.
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) { return cuDeviceGetUuid_v2(uuid, device); }
CUresult cuEventDestroy(CUevent event) { return cuEventDestroy_v2(event); }
CUresult cuStreamDestroy(CUstream stream) { return cuStreamDestroy_v2(stream); }
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime_v2(milliseconds, start, end);
}

// These have 32-bit sizes.
CUresult cuMemAllocHost(void** address, unsigned bytes) {
  return cuMemAllocHost_v2(address, bytes);
}
CUresult cuDeviceTotalMem() { return refuse(__func__); }
CUresult cuMemGetInfo() { return refuse(__func__); }

// GCC calls these only where the second versions are missing.
CUresult cuLinkCreate() { return refuse(__func__); }
CUresult cuLinkAddData() { return refuse(__func__); }

// Virtual memory management, which LLVM uses only to record and replay kernels.
CUresult cuMemAddressFree() { return refuse(__func__); }
CUresult cuMemAddressReserve() { return refuse(__func__); }
CUresult cuMemCreate() { return refuse(__func__); }
CUresult cuMemGetAllocationGranularity() { return refuse(__func__); }
CUresult cuMemMap() { return refuse(__func__); }
CUresult cuMemRelease() { return refuse(__func__); }
CUresult cuMemSetAccess() { return refuse(__func__); }
CUresult cuMemUnmap() { return refuse(__func__); }

}  // extern "C"
#pragma GCC visibility pop
