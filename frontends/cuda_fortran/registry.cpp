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

void Registry::add(const void* host, Symbol symbol) {
  const std::lock_guard guard(mutex_);
  symbols_[host] = std::move(symbol);
}

Result<const Registry::Symbol*> Registry::find(const void* host) {
  const std::lock_guard guard(mutex_);
  if (const auto found = symbols_.find(host); found != symbols_.end())
    return &found->second;
  return fail(
      "a kernel or variable has no code for the device: link the program with `tenure fc`, and "
      "name its objects and archives by their paths");
}

}  // namespace tenure::cuda_fortran
