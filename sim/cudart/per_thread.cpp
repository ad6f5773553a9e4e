// The functions that a file calls if it was compiled with --default-stream per-thread. They differ
// only in what a null stream means.

#include "sim/cudart/per_thread.h"
#include "sim/cudart/compiler_calls.h"

namespace tenure::sim::cudart {

bool& is_default_stream_per_thread() {
  static thread_local constinit bool is_per_thread = false;
  return is_per_thread;
}

CUstream meant(cudaStream_t stream) {
  constexpr CUdeviceptr kPerThreadStream = 2;
  return stream == nullptr && is_default_stream_per_thread()
             ? static_cast<CUstream>(pointer_to(kPerThreadStream))
             : stream;
}

}  // namespace tenure::sim::cudart

TENURE_PER_THREAD(cudaMallocAsync, _ptsz)
TENURE_PER_THREAD(cudaMallocFromPoolAsync, _ptsz)
TENURE_PER_THREAD(cudaFreeAsync, _ptsz)
TENURE_PER_THREAD(cudaMemcpy, _ptds)
TENURE_PER_THREAD(cudaMemcpyAsync, _ptsz)
TENURE_PER_THREAD(cudaMemcpy2D, _ptds)
TENURE_PER_THREAD(cudaMemcpy2DAsync, _ptsz)
TENURE_PER_THREAD(cudaMemcpy3D, _ptds)
TENURE_PER_THREAD(cudaMemcpy3DAsync, _ptsz)
TENURE_PER_THREAD(cudaMemcpyToSymbol, _ptds)
TENURE_PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz)
TENURE_PER_THREAD(cudaMemcpyFromSymbol, _ptds)
TENURE_PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz)
TENURE_PER_THREAD(cudaMemset, _ptds)
TENURE_PER_THREAD(cudaMemsetAsync, _ptsz)
TENURE_PER_THREAD(cudaMemset2D, _ptds)
TENURE_PER_THREAD(cudaMemset2DAsync, _ptsz)
TENURE_PER_THREAD(cudaMemset3D, _ptds)
TENURE_PER_THREAD(cudaMemset3DAsync, _ptsz)
TENURE_PER_THREAD(cudaStreamGetFlags, _ptsz)
TENURE_PER_THREAD(cudaStreamGetPriority, _ptsz)
TENURE_PER_THREAD(cudaStreamGetId, _ptsz)
TENURE_PER_THREAD(cudaStreamGetDevice, _ptsz)
TENURE_PER_THREAD(cudaStreamIsCapturing, _ptsz)
TENURE_PER_THREAD(cudaStreamQuery, _ptsz)
TENURE_PER_THREAD(cudaStreamSynchronize, _ptsz)
TENURE_PER_THREAD(cudaStreamWaitEvent, _ptsz)
TENURE_PER_THREAD(cudaStreamAddCallback, _ptsz)
TENURE_PER_THREAD(cudaLaunchHostFunc, _ptsz)
TENURE_PER_THREAD(cudaEventRecord, _ptsz)
TENURE_PER_THREAD(cudaEventRecordWithFlags, _ptsz)
TENURE_PER_THREAD(cudaLaunchKernel, _ptsz)
TENURE_PER_THREAD(cudaLaunchKernelExC, _ptsz)
TENURE_PER_THREAD(cudaStreamAttachMemAsync, _ptsz)
TENURE_PER_THREAD(__cudaLaunchKernel, _ptsz)
