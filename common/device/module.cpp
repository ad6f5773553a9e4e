#include "common/device/module.h"

namespace tenure {

Result<const backend::Kernel*> Module::find_kernel(const std::string& name) {
  if (const std::lock_guard guard(mutex_); kernels_.contains(name))
    return kernels_[name].get();
  // Not under the lock: the loader's own lock may be held by a thread that wants ours.
  auto kernel =
      TENURE_TRY(in_context(native_->find_kernel(name), "looking up the kernel {}", name));
  const std::lock_guard guard(mutex_);
  return kernels_.try_emplace(name, std::move(kernel)).first->second.get();
}

Result<const backend::Kernel*> Module::kernel(const std::string& name) {
  if (const backend::Kernel* found = TENURE_TRY(find_kernel(name)))
    return found;
  return fail("the kernel {} is missing from the image", name);
}

Result<DeviceRange> Module::global(const std::string& name) {
  if (const std::optional<DeviceRange> found = TENURE_TRY(find_global(name)))
    return *found;
  return fail("the variable {} is missing from the image", name);
}

Result<Module*> Modules::load(const Image& image) {
  auto module =
      std::make_unique<Module>(on_device(TENURE_TRY(context_.load(image)), label_), pending_.now());
  const std::lock_guard guard(lock_);
  Module& loaded = *newest_first_.emplace_front(std::move(module));
  loaded.position_ = newest_first_.begin();
  return &loaded;
}

void Modules::unload(Module& module) {
  module.attached_.reset();
  std::unique_lock guard(lock_);
  std::unique_ptr<Module> owned = std::move(*module.position_);
  newest_first_.erase(module.position_);
  guard.unlock();
  pending_.release_after_users(module.loaded_, std::move(owned));
}

void Modules::detach_all() {
  for (const std::unique_ptr<Module>& module : newest_first_)
    module->attached_.reset();
}

}  // namespace tenure
