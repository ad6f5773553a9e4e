#include "frontends/cuda_fortran/registry.h"

#include "common/base/immortal.h"

namespace tenure::cuda_fortran {

Registry& Registry::get() {
  static Immortal<Registry> registry;
  return *registry;
}

const std::string_view* Registry::add_image(const char* ptx) {
  const std::lock_guard guard(mutex_);
  return &images_.emplace_back(ptx);
}

void Registry::add_kernel(const void* host_stub, Kernel kernel) {
  const std::lock_guard guard(mutex_);
  kernels_[host_stub] = std::move(kernel);
}

Result<const Registry::Kernel*> Registry::find(const void* host_stub) {
  const std::lock_guard guard(mutex_);
  if (const auto found = kernels_.find(host_stub); found != kernels_.end())
    return &found->second;
  return fail("the kernel was never registered: build the program with scripts/cuf-cc");
}

}  // namespace tenure::cuda_fortran
