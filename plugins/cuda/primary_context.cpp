#include "plugins/cuda/primary_context.h"

#include "common/os/environment.h"

namespace tenure::cuda {
namespace {

/// Left alone, the driver spins for as long as a kernel runs. A program that has started the
/// context, or has chosen how it waits, keeps its choice.
Status choose_how_to_wait(const Library& library, CUdevice device) {
  unsigned flags = 0;
  int is_active = 0;
  TENURE_TRY(TENURE_CUDA(library, cuDevicePrimaryCtxGetState, device, &flags, &is_active));
  if (is_active != 0 || (flags & CU_CTX_SCHED_MASK) != CU_CTX_SCHED_AUTO)
    return {};

  constexpr CUctx_flags kPolicies[] = {CU_CTX_SCHED_BLOCKING_SYNC, CU_CTX_SCHED_YIELD,
                                       CU_CTX_SCHED_SPIN};
  const size_t policy = env::choice("TENURE_CUDA_WAIT", {"block", "yield", "spin"}).value_or(0);
  const CUresult result = library.cuDevicePrimaryCtxSetFlags(device, flags | kPolicies[policy]);
  if (result == CUDA_ERROR_PRIMARY_CONTEXT_ACTIVE)  // Another thread has just started it.
    return {};
  return library.check(result, "cuDevicePrimaryCtxSetFlags");
}

bool outlasts_its_kernel(CUresult result) {
  switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED: return true;
    default: return false;
  }
}

}  // namespace

Result<PrimaryContext> PrimaryContext::retain(const Library& library, CUdevice device) {
  TENURE_TRY(choose_how_to_wait(library, device));
  CUcontext handle = nullptr;
  TENURE_TRY(TENURE_CUDA(library, cuDevicePrimaryCtxRetain, &handle, device));
  return PrimaryContext(library, device, handle);
}

void PrimaryContext::report_failed_pop(CUresult result) const {
  report_failure(fail(library_->failure(result, "cuCtxPopCurrent").value(),
                      "restoring a thread's context after using cuda device {}", device()));
}

Status PrimaryContext::check_release(CUresult result, const char* call) const {
  return outlasts_its_kernel(result) ? Status() : library_->check(result, call);
}

}  // namespace tenure::cuda
