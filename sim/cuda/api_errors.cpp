// The names of errors. They need no state, so they work before cuInit and after shutdown.

#include "dynamic_cuda/api/functions.h"

namespace {

struct Description {
  CUresult status;
  const char* name;
  const char* text;
};

#define TENURE_DESCRIBE(suffix, text) {CUDA_##suffix, "CUDA_" #suffix, text}
constexpr Description kDescriptions[] = {
    TENURE_DESCRIBE(SUCCESS, "no error"),
    TENURE_DESCRIBE(ERROR_INVALID_VALUE, "invalid argument"),
    TENURE_DESCRIBE(ERROR_OUT_OF_MEMORY, "out of memory"),
    TENURE_DESCRIBE(ERROR_NOT_INITIALIZED, "initialization error"),
    TENURE_DESCRIBE(ERROR_DEINITIALIZED, "driver shutting down"),
    TENURE_DESCRIBE(ERROR_NO_DEVICE, "no CUDA-capable device is detected"),
    TENURE_DESCRIBE(ERROR_INVALID_DEVICE, "invalid device ordinal"),
    TENURE_DESCRIBE(ERROR_INVALID_IMAGE, "device kernel image is invalid"),
    TENURE_DESCRIBE(ERROR_INVALID_CONTEXT, "invalid device context"),
    TENURE_DESCRIBE(ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for the device"),
    TENURE_DESCRIBE(ERROR_UNSUPPORTED_LIMIT, "limit is not supported on this architecture"),
    TENURE_DESCRIBE(ERROR_INVALID_PTX, "a PTX JIT compilation failed"),
    TENURE_DESCRIBE(ERROR_UNSUPPORTED_PTX_VERSION, "the PTX version is not supported"),
    TENURE_DESCRIBE(ERROR_FILE_NOT_FOUND, "file not found"),
    TENURE_DESCRIBE(ERROR_OPERATING_SYSTEM, "a call of the operating system failed"),
    TENURE_DESCRIBE(ERROR_INVALID_HANDLE, "invalid resource handle"),
    TENURE_DESCRIBE(ERROR_NOT_FOUND, "named symbol not found"),
    TENURE_DESCRIBE(ERROR_NOT_READY, "device not ready"),
    TENURE_DESCRIBE(ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    TENURE_DESCRIBE(ERROR_LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"),
    TENURE_DESCRIBE(ERROR_LAUNCH_TIMEOUT, "the launch timed out and was terminated"),
    TENURE_DESCRIBE(ERROR_PEER_ACCESS_ALREADY_ENABLED, "peer access is already enabled"),
    TENURE_DESCRIBE(ERROR_PEER_ACCESS_NOT_ENABLED, "peer access has not been enabled"),
    TENURE_DESCRIBE(ERROR_CONTEXT_IS_DESTROYED, "context is destroyed"),
    TENURE_DESCRIBE(ERROR_ASSERT, "device-side assert triggered"),
    TENURE_DESCRIBE(ERROR_HOST_MEMORY_ALREADY_REGISTERED, "the memory is already mapped"),
    TENURE_DESCRIBE(ERROR_HOST_MEMORY_NOT_REGISTERED, "the memory is not registered"),
    TENURE_DESCRIBE(ERROR_ILLEGAL_INSTRUCTION, "an illegal instruction was encountered"),
    TENURE_DESCRIBE(ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    TENURE_DESCRIBE(ERROR_INVALID_PC, "invalid program counter"),
    TENURE_DESCRIBE(ERROR_LAUNCH_FAILED, "unspecified launch failure"),
    TENURE_DESCRIBE(ERROR_NOT_PERMITTED, "operation not permitted"),
    TENURE_DESCRIBE(ERROR_NOT_SUPPORTED, "operation not supported"),
    TENURE_DESCRIBE(ERROR_UNKNOWN, "unknown error"),
};

CUresult describe(CUresult status, const char* Description::* part, const char** output) {
  if (output == nullptr)
    return CUDA_ERROR_INVALID_VALUE;
  *output = nullptr;
  for (const Description& description : kDescriptions)
    if (description.status == status)
      *output = description.*part;
  return *output != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

CUresult cuGetErrorName(CUresult error, const char** name) {
  return describe(error, &Description::name, name);
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  return describe(error, &Description::text, text);
}
