// Each thread's last error, and the names of errors.

#include <algorithm>
#include <utility>

#include "sim/cudart/call.h"
#include "sim/cudart/contexts.h"

namespace tenure::sim::cudart {
namespace {

struct Description {
  cudaError_t status;
  const char* name;
  const char* text;
};

constexpr Description kDescriptions[] = {
#define TENURE_ERROR(name, number, text) {name, #name, text},
#include "sim/cudart/errors.def"
#undef TENURE_ERROR
};

Description describe(cudaError_t status) {
  const auto* const found = std::ranges::find(kDescriptions, status, &Description::status);
  return found != std::end(kDescriptions)
             ? *found
             : Description{status, "unrecognized error code", "unrecognized error code"};
}

thread_local constinit cudaError_t last_error = cudaSuccess;

/// Whether the error says that the program has asked for something wrong.
bool is_refusal(cudaError_t status) {
  constexpr cudaError_t kRefusals[] = {cudaErrorInvalidValue,
                                       cudaErrorInvalidConfiguration,
                                       cudaErrorInvalidPitchValue,
                                       cudaErrorInvalidSymbol,
                                       cudaErrorInvalidMemcpyDirection,
                                       cudaErrorInvalidDeviceFunction,
                                       cudaErrorInvalidDevice,
                                       cudaErrorInvalidResourceHandle,
                                       cudaErrorLaunchOutOfResources,
                                       cudaErrorHostMemoryNotRegistered,
                                       cudaErrorNotPermitted};
  return std::ranges::count(kRefusals, status) != 0;
}

/// A kernel's fault lasts as long as its context.
bool is_fault_of_context(cudaError_t status) {
  size_t ignored = 0;
  return status >= cudaErrorIllegalAddress && status <= cudaErrorLaunchFailure &&
         contexts().has_live_context() &&
         cuCtxGetLimit(&ignored, CU_LIMIT_STACK_SIZE) == static_cast<CUresult>(status);
}

}  // namespace

cudaError_t note_failure(const char* call, const Failure& failure) {
  const Description error = describe(failure.status);
  if (error.status != cudaErrorNotReady)
    last_error = error.status;
  if (is_refusal(error.status))
    tenure_cuda_report_refusal(failure.place.empty() ? call : failure.place.c_str(), error.name);
  return error.status;
}

}  // namespace tenure::sim::cudart

using namespace tenure::sim::cudart;

extern "C" int tenure_note_unsupported() { return last_error = cudaErrorNotSupported; }

cudaError_t cudaGetLastError() {
  return is_fault_of_context(last_error) ? last_error : std::exchange(last_error, cudaSuccess);
}

cudaError_t cudaPeekAtLastError() { return last_error; }

const char* cudaGetErrorName(cudaError_t error) { return describe(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return describe(error).text; }
