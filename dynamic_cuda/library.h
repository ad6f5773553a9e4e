#pragma once

#include <string>

#include "common/base/error.h"
#include "common/ownership/vendor_library.h"
#include "dynamic_cuda/api/functions.h"

namespace tenure::cuda {

/// The CUDA driver, opened and initialised. It does not change afterwards, so any thread may use
/// it.
class Library {
 public:
  /// The error says why there is no usable driver.
  static Result<Library> open();

  std::string path() const { return file_.path(); }

  template <class T>
  T* find(const char* name) {
    return file_.resolve<T>(name, VendorLibrary::Need::kOptional);
  }

  /// What `call` returned, as an error with the driver's name and text for it.
  Status check(CUresult result, const char* call) const {
    if (result != CUDA_SUCCESS) [[unlikely]]
      return failure(result, call);
    return {};
  }
  [[gnu::cold]] Failure failure(CUresult result, const char* call) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define TENURE_CUDA_SYMBOL(need, name, symbol) decltype(&::symbol) name = nullptr;
#include "dynamic_cuda/symbols.def"

 private:
  explicit Library(VendorLibrary file);

  VendorLibrary file_;
};

}  // namespace tenure::cuda

/// Calls a driver function and gives a Status: TENURE_CUDA(library, cuMemFree, address).
#define TENURE_CUDA(library, function, ...) \
  (library).check((library).function(__VA_ARGS__), #function)
