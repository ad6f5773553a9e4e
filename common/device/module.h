#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "common/base/spin_lock.h"
#include "common/device/backend.h"
#include "common/device/on_device.h"
#include "common/device/pending_work.h"

namespace tenure {

/// An image loaded on one device, with the kernels found in it so far. Thread-safe.
class Module : public backend::Object {
 public:
  Module(OnDevice<backend::Module> native, PendingWork::Time loaded)
      : native_(std::move(native)), loaded_(loaded) {}

  /// Null for a name that the module lacks. The kernel lives as long as the module.
  Result<const backend::Kernel*> find_kernel(const std::string& name);
  Result<std::optional<DeviceRange>> find_global(const std::string& name) {
    return native_->find_global(name);
  }
  /// The same, where a missing name is an error.
  Result<const backend::Kernel*> kernel(const std::string& name);
  Result<DeviceRange> global(const std::string& name);

  PendingWork::Time loaded() const { return loaded_; }

  /// Keeps the caller's state for this module. It is destroyed first, at unload or at teardown,
  /// while the device still works: its destructor is the place for the image's own destructors.
  void attach(std::unique_ptr<backend::Object> state) { attached_ = std::move(state); }

 private:
  friend class Modules;

  const OnDevice<backend::Module> native_;
  const PendingWork::Time loaded_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::unique_ptr<backend::Kernel>> kernels_;
  std::unique_ptr<backend::Object> attached_;
  std::list<std::unique_ptr<Module>>::iterator position_;
};

/// Owns a device's modules. Thread-safe.
class Modules {
 public:
  Modules(backend::Context& context, std::string_view label, PendingWork& pending)
      : context_(context), label_(label), pending_(pending) {}

  Result<Module*> load(const Image& image);
  /// The driver's module goes once no queued work may use it.
  void unload(Module& module);
  /// Destroys what is attached to each module, newest first. No other thread may be using them.
  void detach_all();

  /// As around fork.
  void lock() { lock_.lock(); }
  void unlock() { lock_.unlock(); }

 private:
  backend::Context& context_;
  const std::string_view label_;
  PendingWork& pending_;
  SpinLock lock_;
  std::list<std::unique_ptr<Module>> newest_first_;
};

}  // namespace tenure
