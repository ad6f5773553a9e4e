// Streams, events and host functions. Their handles and flags are the driver's.

#include <memory>

#include "sim/cudart/contexts.h"

using namespace tenure::sim::cudart;

namespace {

struct Callback {
  cudaStreamCallback_t function;
  cudaStream_t stream;  ///< As the program gave it.
  void* user_data;

  static void run(CUstream /*stream*/, CUresult status, void* self) {
    const std::unique_ptr<Callback> callback(static_cast<Callback*>(self));
    callback->function(callback->stream, static_cast<cudaError_t>(status), callback->user_data);
  }
};

CUcontext context_of_stream(cudaStream_t stream) {
  CUcontext context = nullptr;
  check(cuStreamGetCtx(meant(stream), &context));
  return context;
}

}  // namespace

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return forward(__func__, cuCtxGetStreamPriorityRange, least, greatest);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return forward(__func__, cuStreamCreate, stream, 0);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return forward(__func__, cuStreamCreate, stream, flags);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return forward(__func__, cuStreamCreateWithPriority, stream, flags, priority);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return forward(__func__, cuStreamDestroy_v2, stream);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return forward(__func__, cuStreamGetFlags, meant(stream), flags);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return forward(__func__, cuStreamGetPriority, meant(stream), priority);
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return forward(__func__, cuStreamGetId, meant(stream), id);
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return serve_in_context(__func__, [&] {
    const ScopedContext context(context_of_stream(stream));
    check(cuCtxGetDevice(device));
  });
}

/// No capture can have begun.
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return serve_in_context(__func__, [&] {
    context_of_stream(stream);
    give(status, cudaStreamCaptureStatusNone);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return forward(__func__, cuStreamQuery, meant(stream));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return forward(__func__, cuStreamSynchronize, meant(stream));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return forward(__func__, cuStreamWaitEvent, meant(stream), event, flags);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void* user_data, unsigned flags) {
  return serve_in_context(__func__, [&] {
    require(callback != nullptr);
    auto queued = std::make_unique<Callback>(callback, stream, user_data);
    check(cuStreamAddCallback(meant(stream), Callback::run, queued.get(), flags));
    std::ignore = queued.release();  // The driver calls it exactly once.
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* user_data) {
  return forward(__func__, cuLaunchHostFunc, meant(stream), function, user_data);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return forward(__func__, cuEventCreate, event, 0);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  constexpr unsigned kInterprocess = 0x04;
  return serve_in_context(__func__, [&] {
    if ((flags & kInterprocess) != 0)
      lack("events that processes share");
    check(cuEventCreate(event, flags));
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return forward(__func__, cuEventDestroy_v2, event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return forward(__func__, cuEventRecord, event, meant(stream));
}

/// The flags matter only to a capture.
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return forward(__func__, cuEventRecord, event, meant(stream));
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return forward(__func__, cuEventQuery, event); }

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return forward(__func__, cuEventSynchronize, event);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return forward(__func__, cuEventElapsedTime_v2, milliseconds, start, end);
}
