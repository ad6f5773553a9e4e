#include "dynamic_hsa/library.h"

namespace tenure::hsa {

Library::Library(VendorLibrary file) : file_(std::move(file)) {
#define TENURE_HSA_SYMBOL(need, name) \
  name = file_.resolve<decltype(::name)>(#name, VendorLibrary::Need::need);
#include "dynamic_hsa/symbols.def"
}

Result<std::unique_ptr<Library>> Library::open() {
  // The bare name comes only with a development package.
  std::unique_ptr<Library> library(new Library(TENURE_TRY(VendorLibrary::open(
      "TENURE_HSA_LIBRARY", {"libhsa-runtime64.so.1", "libhsa-runtime64.so"}))));
  TENURE_TRY(library->file_.check_complete());

  const hsa_status_t status = library->hsa_init();
  // The runtime gives this for every failure to start, and its text for it misleads.
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
    return fail(
        "hsa_init failed: HSA_STATUS_ERROR_OUT_OF_RESOURCES, which usually means that there is no "
        "AMD GPU or no permission to open /dev/kfd");
  TENURE_TRY(library->check(status, "hsa_init"));
  library->reference_ = Owner<ShutDown>(library.get());
  return library;
}

Status Library::ShutDown::operator()(const Library* library) const {
  return TENURE_HSA(*library, hsa_shut_down);
}

std::string Library::describe(hsa_status_t status) const {
  const char* text = nullptr;
  if (hsa_status_string(status, &text) != HSA_STATUS_SUCCESS || text == nullptr)
    return fmt::format("HSA status {:#x}", static_cast<uint32_t>(status));
  std::string description(text);
  if (description.ends_with('.'))
    description.pop_back();
  return description;
}

Failure Library::failure(hsa_status_t status, const char* call) const {
  // A runtime that has shut down gets no further call, not even for a text.
  if (status == HSA_STATUS_ERROR_NOT_INITIALIZED)
    return fail(Error::Kind::kDriverGone,
                "{} failed: the runtime has shut down (HSA_STATUS_ERROR_NOT_INITIALIZED)", call);
  const bool is_exhausted = status == HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  return fail(is_exhausted ? Error::Kind::kOutOfMemory : Error::Kind::kOther, "{} failed: {}", call,
              describe(status));
}

}  // namespace tenure::hsa
