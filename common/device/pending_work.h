#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "common/base/error.h"
#include "common/base/spin_lock.h"
#include "common/device/backend.h"

namespace tenure {

/// An object whose whole content is that it calls `act()` when it ends.
template <class Act>
std::unique_ptr<backend::Object> on_release(Act act) {
  struct Action final : backend::Object {
    explicit Action(Act act) : act(act) {}
    ~Action() override { act(); }
    Act act;
  };
  return std::make_unique<Action>(act);
}

/// Knows which streams have unfinished work, and keeps alive what that work may use.
///
/// A kernel can reach memory through any pointer, so we never know what it uses. But it cannot use
/// what was made after it was queued, or what was released before. So a release waits for just the
/// streams with unfinished work from the object's lifetime. There is one of these per plugin,
/// because copies cross devices. Thread-safe.
class PendingWork {
 public:
  /// Advances with each operation that is queued.
  using Time = uint64_t;

  /// One stream's unfinished work. It must be idle when it is destroyed.
  class Lane {
   public:
    Lane(backend::Stream& stream, std::string_view device) : stream_(stream), device_(device) {}

    /// The latest that may be unfinished, or null.
    std::atomic<const backend::Kernel*> kernel = nullptr;

   private:
    friend class PendingWork;

    struct Held {
      Time made;
      Time released;
      std::unique_ptr<backend::Object> object;
    };

    backend::Stream& stream_;
    const std::string_view device_;
    bool is_busy_ = false;
    Time oldest_ = 0;
    Time newest_ = 0;
    std::vector<Held> held_;
  };

  Time now() const { return now_.load(std::memory_order_relaxed); }

  /// Called after the stream has taken the operation, so that any later wait covers it.
  void note_queued(Lane& lane) {
    const std::lock_guard guard(lock_);
    lane.newest_ = now() + 1;
    now_.store(lane.newest_, std::memory_order_relaxed);
    if (!lane.is_busy_)
      note_busy(lane);
  }
  Status wait(Lane& lane);
  Result<bool> poll(Lane& lane);

  /// Whether all that was queued on the lane up to `time` has been seen done.
  bool has_finished(const Lane& lane, Time time);

  bool is_idle() const { return busy_count_.load(std::memory_order_acquire) == 0; }
  /// Whether unfinished work may use something that was made at `made`.
  bool may_use(Time made) { return !is_idle() && has_user(made); }
  /// Destroys `object` now, or else on the thread that sees its last possible user finish.
  void release_after_users(Time made, std::unique_ptr<backend::Object> object);
  /// Waits for each stream that has work queued after `made`. Errors are reported, not returned:
  /// the work is someone else's.
  void wait_for_users(Time made);

  /// Waits for all streams, but only until `deadline`. Answers whether they finished.
  bool wait_until(std::chrono::steady_clock::time_point deadline);
  /// Describes those that may still be running.
  std::vector<std::string> unfinished_kernels();

  size_t held_count() const { return held_count_.load(std::memory_order_relaxed); }
  /// Waits until what is held now has been released.
  void wait_for_held();

 private:
  void note_busy(Lane& lane);
  bool has_user(Time made);
  Lane* find_user(Time made, Time released) const;
  Time newest_of(const Lane& lane);
  void finish(Lane& lane, Time through);
  /// Answers whether there was any.
  template <class Predicate>
  bool wait_for_each(Predicate is_wanted);

  /// Guards the list and every lane. Objects are destroyed, and streams waited for, outside it.
  SpinLock lock_;
  std::vector<Lane*> busy_;
  std::atomic<Time> now_ = 0;
  std::atomic<size_t> busy_count_ = 0;
  std::atomic<size_t> held_count_ = 0;
};

}  // namespace tenure
