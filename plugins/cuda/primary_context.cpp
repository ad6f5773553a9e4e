#include "plugins/cuda/primary_context.h"

#include "common/basics/environment.h"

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

}  // namespace

Result<PrimaryContext> PrimaryContext::retain(const Library& library, CUdevice device) {
  TENURE_TRY(choose_how_to_wait(library, device));
  CUcontext handle = nullptr;
  TENURE_TRY(TENURE_CUDA(library, cuDevicePrimaryCtxRetain, &handle, device));
  return PrimaryContext(library, device, handle);
}

}  // namespace tenure::cuda
