#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <utility>

#include "common/base/spin_lock.h"
#include "common/device/backend.h"
#include "common/device/on_device.h"
#include "common/device/pending_work.h"

namespace tenure {

class Stream;

/// A point in a stream: see Stream::record and Stream::mark.
class Event {
 public:
  explicit Event(OnDevice<backend::Event> native) : native_(std::move(native)) {}

 private:
  friend class EventPool;
  friend class Stream;

  OnDevice<backend::Event> native_;
  /// Set while the point is one that the driver was not told of.
  std::atomic<Stream*> marked_on_ = nullptr;
  std::atomic<PendingWork::Time> marked_at_ = 0;

  // The pool's.
  std::list<Event>::iterator position_;
  Event* next_idle_ = nullptr;
};

/// Owns a device's events, lent and idle. Thread-safe.
class EventPool {
 public:
  EventPool(backend::Context& context, std::string_view label) : context_(context), label_(label) {}

  /// Makes `count` idle events ahead of need.
  Status reserve(size_t count);
  Result<Event*> acquire() {
    if (const std::lock_guard guard(lock_); idle_ != nullptr) [[likely]] {
      --idle_count_;
      return std::exchange(idle_, idle_->next_idle_);
    }
    return create();
  }
  /// Waits that are already queued for the event keep their meaning.
  void release(Event& event) {
    if (const std::lock_guard guard(lock_); idle_count_ < kMostIdle) [[likely]] {
      ++idle_count_;
      event.next_idle_ = std::exchange(idle_, &event);
      return;
    }
    destroy(event);
  }
  /// Lent events, but for marked ones: those are libomptarget's, which keeps one for each global
  /// variable whatever the program does.
  size_t count_held_by_program();

 private:
  static constexpr size_t kMostIdle = 4096;

  Result<Event*> create();
  void destroy(Event& event);

  backend::Context& context_;
  const std::string_view label_;
  SpinLock lock_;
  std::list<Event> events_;
  Event* idle_ = nullptr;
  size_t idle_count_ = 0;
};

}  // namespace tenure
