#include "dynamic_cuda/library.h"

namespace tenure::cuda {
namespace {

Error::Kind kind_of(CUresult result) {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY: return Error::Kind::kOutOfMemory;
    case CUDA_ERROR_DEINITIALIZED: return Error::Kind::kDriverGone;
    default: return Error::Kind::kOther;
  }
}

}  // namespace

Library::Library(VendorLibrary file) : file_(std::move(file)) {
#define TENURE_CUDA_SYMBOL(need, name, symbol) \
  name = file_.resolve<decltype(::symbol)>(#symbol, VendorLibrary::Need::need);
#include "dynamic_cuda/symbols.def"
}

Result<Library> Library::open() {
  // A driver installs libcuda.so.1. The bare name is often missing, or is the toolkit's stub.
  Library library(
      TENURE_TRY(VendorLibrary::open("TENURE_CUDA_LIBRARY", {"libcuda.so.1", "libcuda.so"})));
  TENURE_TRY(library.file_.check_complete());

  const CUresult result = library.cuInit(0);
  if (result == CUDA_ERROR_STUB_LIBRARY)
    return fail("no driver: {} is the CUDA toolkit's stub, which is only for linking",
                library.path());
  TENURE_TRY(library.check(result, "cuInit"));
  return library;
}

Failure Library::failure(CUresult result, const char* call) const {
  const Error::Kind kind = kind_of(result);
  // A driver that has shut down gets no further call, not even for a text.
  if (kind == Error::Kind::kDriverGone)
    return fail(kind, "{} failed: the driver has shut down (CUDA_ERROR_DEINITIALIZED)", call);

  const char* name = nullptr;
  const char* text = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      cuGetErrorString(result, &text) != CUDA_SUCCESS)
    return fail(kind, "{} failed: CUDA error {}", call, static_cast<unsigned>(result));
  return fail(kind, "{} failed: {} ({})", call, text, name);
}

}  // namespace tenure::cuda
