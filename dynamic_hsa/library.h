#pragma once

#include <memory>
#include <string>

#include "common/base/error.h"
#include "common/ownership/owner.h"
#include "common/ownership/vendor_library.h"
#include "dynamic_hsa/api/hsa_ext_amd.h"

namespace tenure::hsa {

/// The HSA runtime, opened, with one reference from hsa_init. It does not change afterwards, so any
/// thread may use it. Owners point to it, so it stays where it is and outlives them.
class Library {
 public:
  /// The error says why there is no usable runtime.
  static Result<std::unique_ptr<Library>> open();

  std::string path() const { return file_.path(); }

  template <class T>
  T* find(const char* name) {
    return file_.resolve<T>(name, VendorLibrary::Need::kOptional);
  }

  /// What `call` returned, as an error with the runtime's text for it.
  Status check(hsa_status_t status, const char* call) const {
    if (status != HSA_STATUS_SUCCESS) [[unlikely]]
      return failure(status, call);
    return {};
  }
  [[gnu::cold]] Failure failure(hsa_status_t status, const char* call) const;
  std::string describe(hsa_status_t status) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define TENURE_HSA_SYMBOL(need, name) decltype(&::name) name = nullptr;
#include "dynamic_hsa/symbols.def"

 private:
  struct ShutDown {
    using Handle = const Library*;
    static constexpr Resource kKind = Resource::kDriver;
    Status operator()(const Library* library) const;
  };

  explicit Library(VendorLibrary file);

  VendorLibrary file_;
  Owner<ShutDown> reference_;
};

}  // namespace tenure::hsa

/// Calls a runtime function and gives a Status: TENURE_HSA(library, hsa_signal_destroy, signal).
#define TENURE_HSA(library, function, ...) \
  (library).check((library).function(__VA_ARGS__), #function)
