#pragma once

#include "common/base/error.h"
#include "common/ownership/owner.h"
#include "dynamic_cuda/library.h"

namespace tenure::cuda {

/// One reference to a device's primary context: the one that CUDA's runtime and libraries use too,
/// so that addresses and streams pass between them and OpenMP. It is never reset.
class PrimaryContext {
 public:
  static Result<PrimaryContext> retain(const Library& library, CUdevice device);

  const Library& library() const { return *library_; }
  CUdevice device() const { return reference_.get(); }
  CUcontext handle() const { return handle_; }

  /// Runs `work` with this context current, then puts back what the thread had, even if that was
  /// nothing: other libraries choose their device by it.
  template <class Work>
  auto run(Work work) const -> decltype(work()) {
    if (const CUresult result = library_->cuCtxPushCurrent(handle_); result != CUDA_SUCCESS)
      return library_->failure(result, "cuCtxPushCurrent");
    const Restore restore{*this};
    return work();
  }

  /// What the release of a handle in this context returned. After a kernel's fault the driver gives
  /// that error for every call, and takes the handles back with the context, so it is no failure.
  Status check_release(CUresult result, const char* call) const;

 private:
  struct Release {
    using Handle = CUdevice;
    static constexpr Resource kKind = Resource::kContext;
    Status operator()(CUdevice device) const {
      return TENURE_CUDA(*library, cuDevicePrimaryCtxRelease, device);
    }
    const Library* library;
  };

  struct Restore {
    ~Restore() {
      CUcontext popped = nullptr;
      if (const CUresult result = context.library().cuCtxPopCurrent(&popped);
          result != CUDA_SUCCESS)
        context.report_failed_pop(result);
    }
    const PrimaryContext& context;
  };

  PrimaryContext(const Library& library, CUdevice device, CUcontext handle)
      : library_(&library), handle_(handle), reference_(device, {&library}) {}

  [[gnu::cold]] void report_failed_pop(CUresult result) const;

  const Library* library_;
  CUcontext handle_;
  Owner<Release> reference_;
};

}  // namespace tenure::cuda

/// TENURE_CUDA, for a function that needs a PrimaryContext to be current.
#define TENURE_CUDA_IN(context, ...) \
  (context).run([&] { return TENURE_CUDA((context).library(), __VA_ARGS__); })
