// The mgpu* functions that need a vendor's libraries or newest hardware. They exist so that a
// program that only names them still links, and one that calls them is told.

#include "common/os/messages.h"

namespace {

void* refuse(const char* function, const char* feature) {
  tenure::print_error(fmt::format("{} is unsupported: Tenure has no {}", function, feature));
  return nullptr;
}

}  // namespace

// The caller removes the arguments and any result is zero, so one signature serves them all.
// NOLINTBEGIN(bugprone-macro-parentheses): it expands to a definition.
#define TENURE_UNSUPPORTED(name, feature) \
  extern "C" [[gnu::visibility("default")]] void* mgpu##name() { return refuse(__func__, feature); }
// NOLINTEND(bugprone-macro-parentheses)
#define TENURE_SPARSE(name) TENURE_UNSUPPORTED(name, "sparse library")

TENURE_UNSUPPORTED(LaunchClusterKernel, "cluster launches")
TENURE_UNSUPPORTED(TensorMapEncodeTiled, "tensor maps")
TENURE_UNSUPPORTED(TensorMapEncodeTiledMemref, "tensor maps")

TENURE_SPARSE(CreateBsr)
TENURE_SPARSE(CreateCoo)
TENURE_SPARSE(CreateCooAoS)
TENURE_SPARSE(CreateCsc)
TENURE_SPARSE(CreateCsr)
TENURE_SPARSE(CreateCuSparseLtDnMat)
TENURE_SPARSE(CreateDnMat)
TENURE_SPARSE(CreateDnVec)
TENURE_SPARSE(CreateSparseEnv)
TENURE_SPARSE(CreateSparseLtEnv)
TENURE_SPARSE(CuSparseLtSpMM)
TENURE_SPARSE(CuSparseLtSpMMBufferSize)
TENURE_SPARSE(CusparseLtCreate2To4SpMat)
TENURE_SPARSE(DestroyCuSparseLtDnMat)
TENURE_SPARSE(DestroyCuSparseLtSpMat)
TENURE_SPARSE(DestroyDnMat)
TENURE_SPARSE(DestroyDnVec)
TENURE_SPARSE(DestroySpMat)
TENURE_SPARSE(DestroySparseEnv)
TENURE_SPARSE(DestroySparseLtEnv)
TENURE_SPARSE(SDDMM)
TENURE_SPARSE(SDDMMBufferSize)
TENURE_SPARSE(SetCsrPointers)
TENURE_SPARSE(SpGEMMCompute)
TENURE_SPARSE(SpGEMMCopy)
TENURE_SPARSE(SpGEMMCreateDescr)
TENURE_SPARSE(SpGEMMDestroyDescr)
TENURE_SPARSE(SpGEMMWorkEstimation)
TENURE_SPARSE(SpMM)
TENURE_SPARSE(SpMMBufferSize)
TENURE_SPARSE(SpMV)
TENURE_SPARSE(SpMVBufferSize)
TENURE_SPARSE(SpMatGetSize)
