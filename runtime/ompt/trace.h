#pragma once

#include <bitset>
#include <mutex>
#include <span>

#include "common/events/events.h"
#include "runtime/ompt/abi.h"

namespace tenure::runtime::ompt {

/// OMPT's tracing interface for one device, and the ompt_device_t that stands for it. Records go
/// into the tool's buffers, each of which it gets back on the thread that fills or flushes it.
/// Thread-safe.
class Trace {
 public:
  Trace(int device, int processors) : device_(device), processors_(processors) {}

  /// The entry points that a tool is given with the device.
  static Function look_up(const char* name);

  /// Device time is the nanoseconds of this clock.
  static Time time_of(events::Clock::time_point time) {
    return std::chrono::nanoseconds(time.time_since_epoch()).count();
  }

  /// Its type is the plain one, and becomes the _emi one if the tool asked for only that.
  void add(Record record, Event emi_type);
  /// Flushes too.
  int stop();

 private:
  SetResult enable(bool is_enabled, unsigned type);
  int start(RequestBuffer request, CompleteBuffer complete);
  int pause(bool is_paused);
  int flush();
  void set_running(bool is_running);

  const int device_;
  const int processors_;
  /// Held during the tool's buffer callbacks, which may call back.
  std::recursive_mutex mutex_;
  std::bitset<64> enabled_;
  /// Null unless it has been started.
  RequestBuffer request_ = nullptr;
  CompleteBuffer complete_ = nullptr;
  bool is_running_ = false;
  std::span<std::byte> buffer_;
  size_t used_ = 0;
};

}  // namespace tenure::runtime::ompt
