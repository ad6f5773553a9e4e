#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "sim/cudart/call.h"

namespace tenure::sim::cudart {

/// The runtime's references to the devices' primary contexts, which it shares with the OpenMP
/// plugin and with any other user of the driver. Thread-safe.
class Contexts {
 public:
  /// Starts the driver.
  void start();
  /// The device's primary context, to which the runtime then holds a reference.
  CUcontext retain(int device);
  /// Gives that reference back, if there is one.
  void release(int device);
  bool holds(CUcontext context);
  /// Whether the calling thread has a context that has not been reset since it last used it.
  bool has_live_context();

  /// See enter_context().
  CUcontext enter();
  /// That of the calling thread. It starts no context.
  int current_device();

  /// Waits for all work, so that it is checked, and releases everything. Later calls fail.
  void close();

 private:
  struct Primary {
    CUcontext context = nullptr;  ///< The handle stays the same after a reset.
    bool is_held = false;
  };

  /// The device, if it is a primary context that has been retained here.
  std::optional<int> device_of(CUcontext context);

  std::atomic<bool> has_started_ = false;
  std::atomic<bool> is_closed_ = false;
  std::mutex mutex_;
  std::map<int, Primary> primaries_;
};

Contexts& contexts();

/// It starts the driver, and fails for a device that does not exist.
int device_attribute(int device, CUdevice_attribute attribute);

/// Makes a context current for as long as it lives.
class ScopedContext {
 public:
  explicit ScopedContext(CUcontext context) { check(cuCtxPushCurrent_v2(context)); }
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;
  ~ScopedContext() { cuCtxPopCurrent_v2(nullptr); }
};

}  // namespace tenure::sim::cudart
