#pragma once

// The frame of the runtime's functions, and the checks that they share.

#include <new>
#include <string>
#include <type_traits>

#include "sim/cuda_libraries/acting_for.h"
#include "sim/cudart/functions.h"

namespace tenure::sim::cudart {

/// Ends a call early. serve() catches it.
struct Failure {
  cudaError_t status;
  std::string place;  ///< For a finding, if the call's name is not the best.
};

inline void require(bool condition, cudaError_t status = cudaErrorInvalidValue) {
  if (!condition)
    throw Failure{status};
}

/// Fails the call if one of the driver's has failed.
inline void check(CUresult status) {
  require(status == CUDA_SUCCESS, static_cast<cudaError_t>(status));
}

/// Says that the software GPU lacks `what`, and fails the call.
[[noreturn]] inline void lack(const char* what) {
  tenure_cuda_report_lack(what);
  throw Failure{cudaErrorNotSupported};
}

/// Sets an output parameter, which must not be null.
template <class T>
void give(T* output, std::type_identity_t<T> value) {
  require(output != nullptr);
  *output = value;
}

inline CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }
inline void* pointer_to(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

/// Makes it this thread's last error, and returns it.
cudaError_t note_failure(const char* call, const Failure& failure);

/// The frame of every exported function that can fail.
template <class Body>
cudaError_t serve(const char* name, Body body) noexcept {
  const cuda::ActingFor acting(name);
  try {
    body();
    return cudaSuccess;
  } catch (const Failure& failure) {
    return note_failure(name, failure);
  } catch (const std::bad_alloc&) {
    return note_failure(name, {cudaErrorMemoryAllocation});
  }
}

/// Makes sure that this thread has a context, and returns it. That is the one which the driver has
/// as current, or else the primary one of the first device.
CUcontext enter_context();

/// The frame of a function that works in this thread's context.
template <class Body>
cudaError_t serve_in_context(const char* name, Body body) noexcept {
  return serve(name, [&] {
    enter_context();
    body();
  });
}

/// The same for one that is a single call of the driver's.
template <class... Parameters>
cudaError_t forward(const char* name, CUresult (*function)(Parameters...),
                    std::type_identity_t<Parameters>... arguments) noexcept {
  return serve_in_context(name, [&] { check(function(arguments...)); });
}

/// What the program means by a stream. A null one is the legacy default stream, or the thread's own
/// in a file that was compiled for that.
CUstream meant(cudaStream_t stream);

}  // namespace tenure::sim::cudart
