#include "runtime/libraries/registry.h"

#include <pthread.h>

#include "common/base/immortal.h"
#include "common/base/libomptarget_version.h"
#include "runtime/policy.h"

namespace tenure::runtime {

Registry::Registry() {
  // A child that only exits still unregisters its libraries.
  const auto unlock = [] { registry().mutex_.unlock(); };
  pthread_atfork([] { registry().mutex_.lock(); }, unlock, unlock);
}

Status Registry::add(const tgt_descriptor& descriptor) {
  LoadedObject object = LoadedObject::containing(&descriptor).value_or(LoadedObject{"memory"});
  // From clang 19 a linked library unregisters behind a frame that hides exit() from the unwinder.
  const bool is_permanent = object.is_program() || called_during_start_up();
  std::optional<int> llvm_version;
  for (const std::string& needed : object.needed)
    llvm_version = llvm_version ? llvm_version : libomptarget_version(needed);
  Result<Contents> contents = Contents::read(descriptor, llvm_version);
  if (!contents)
    return fail(contents.error(), "cannot register the images of {}", object.name());
  for (const int64_t flags : contents->requirements)
    TENURE_TRY(requirements.add(flags));
  TENURE_TRACE(kImage, "{} registers {} images from clang {}", object.name(),
               contents->images.size(), contents->compiler_version);

  // A library that was closed unnoticed during exit may have been at this address.
  take(descriptor).reset();
  auto library = std::make_unique<Library>(std::move(object), std::move(*contents), is_permanent);
  // Under the mandatory policy the first region says it, as its error.
  if (!library->runs_somewhere() && library->was_refused() && policy() != Policy::kMandatory)
    print_warning(library->explain_fit("a device here"));

  const std::lock_guard lock(mutex_);
  for (const Contents::Kernel& kernel : library->contents().kernels)
    kernels_.emplace(kernel.region, Entry{library.get(), kernel.name});
  libraries_.emplace(&descriptor, std::move(library));
  return {};
}

void Registry::remove(const tgt_descriptor& descriptor) {
  // A signal handler may have called exit while this thread held the lock.
  if (CallInProgress::innermost != nullptr && called_from_exit())
    return;
  std::unique_lock lock(mutex_);
  const auto found = libraries_.find(&descriptor);
  if (found == libraries_.end() || found->second->is_permanent())
    return;
  lock.unlock();

  // A later exit handler may still close it, with no second notice. Opening it again to prevent
  // that would rerun its constructors, if the loader has begun to finalise it.
  ++generation_;
  if (!called_from_exit())
    take(descriptor).reset();
}

std::unique_ptr<Library> Registry::take(const tgt_descriptor& descriptor) {
  const std::lock_guard lock(mutex_);
  auto node = libraries_.extract(&descriptor);
  if (!node)
    return nullptr;
  std::unique_ptr<Library> library = std::move(node.mapped());
  for (const Contents::Kernel& kernel : library->contents().kernels)
    for (auto [it, end] = kernels_.equal_range(kernel.region); it != end;)
      it = it->second.library == library.get() ? kernels_.erase(it) : std::next(it);
  ++generation_;
  return library;
}

Result<Registry::Kernel> Registry::kernel(HostAddress region, int device_number) {
  std::unique_lock lock(mutex_);
  const auto [first, end] = kernels_.equal_range(region);
  if (first == end)
    return fail(
        "no registered image holds this region: its library is not open, or was linked "
        "without the offloading options");

  // The library that defines the region's symbol cannot be closed while others refer to it.
  DeviceImage* image = nullptr;
  const char* name = nullptr;
  for (auto it = first; it != end; ++it) {
    const auto [library, kernel_name] = it->second;
    DeviceImage* candidate = library->image_for(device_number);
    if (candidate != nullptr && (image == nullptr || library->object().memory.contains(region))) {
      image = candidate;
      name = kernel_name;
    }
  }
  if (image == nullptr)
    return fail("{}", first->second.library->explain_fit("this device"));
  lock.unlock();
  return Kernel{TENURE_TRY(image->region(name)), image};
}

int Registry::compiler_of(const void* code) {
  const std::lock_guard lock(mutex_);
  int newest = 0;
  for (const auto& [descriptor, library] : libraries_) {
    if (library->object().memory.contains(host_address(code)))
      return library->contents().compiler_version;
    newest = std::max(newest, library->contents().compiler_version);
  }
  return newest;
}

std::string Registry::explain_no_device() {
  const std::lock_guard lock(mutex_);
  if (libraries_.empty())
    return "the program holds no device image";
  std::string text;
  for (const auto& [descriptor, library] : libraries_)
    text += (text.empty() ? "" : "\n") + library->explain_fit("a device here");
  return text;
}

Registry& registry() { return immortal<Registry>(); }

}  // namespace tenure::runtime
