#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "common/device/plugin.h"
#include "frontends/mlir/handles.h"
#include "frontends/mlir/module_cache.h"
#include "frontends/mlir/registered_memory.h"

namespace tenure::mlir {

/// This library's state. It only borrows from the plugin's devices, which reclaim all of it when
/// the plugin closes. Thread-safe.
class Runtime {
 public:
  /// Never destroyed: MLIR 22 unloads its modules from a destructor.
  static Runtime& get();

  /// A process uses one vendor's GPUs, chosen at the first call that succeeds: by TENURE_MLIR_GPU,
  /// or else by that call's image, or else as the first vendor that has a device.
  Result<Plugin*> plugin(std::optional<Target> of_image = std::nullopt);

  ModuleCache modules;
  RegisteredMemory registered;
  Handles streams{"stream"};
  Handles events{"event"};

 private:
  std::mutex choosing_;
  std::atomic<Plugin*> plugin_ = nullptr;
};

}  // namespace tenure::mlir
