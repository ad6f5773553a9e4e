#pragma once

#include <mutex>

#include "common/base/spin_lock.h"
#include "common/device/backend.h"
#include "plugins/amdgpu/runtime.h"

namespace tenure::amdgpu {

/// A reference to the signal of the operation before it, so recording calls no driver. Each wait
/// takes a reference of its own, and so outlasts a new recording and the event itself.
class Event final : public backend::Event {
 public:
  struct Point {
    /// Empty if the stream was idle.
    Signal signal;
    const backend::Stream* stream = nullptr;
  };

  explicit Event(Runtime& runtime) : runtime_(runtime) {}

  Point point() {
    const std::lock_guard lock(lock_);
    return point_;
  }

  void set(Point point) {
    // The old signal is released after the lock, since that may call the driver.
    const std::lock_guard lock(lock_);
    std::swap(point_, point);
  }

  Status synchronize() override {
    const Signal signal = point().signal;
    return signal ? runtime_.signals.wait(signal) : runtime_.alarm.check();
  }

 private:
  Runtime& runtime_;
  SpinLock lock_;
  Point point_;
};

}  // namespace tenure::amdgpu
