#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include "common/base/per_thread.h"
#include "common/device/backend.h"
#include "common/device/device_info.h"
#include "common/plugin_set/call_in_progress.h"

namespace tenure {

/// What a call does once the plugin has closed.
enum class WhenClosed {
  kFail,     ///< New work. During exit it is held first, unless the exiting thread brings it.
  kSucceed,  ///< A release or a wait: teardown has already done it.
};

/// Decides when a plugin's DeviceInfo begins and ends, and keeps it alive for the calls in
/// progress. Callers come after static destructors have run, so this has none: close() is the one
/// teardown.
///
/// Other threads may still be offloading when one calls exit. If their work failed, their runtime
/// would abort and the exit status would be lost. So they are held, and the process ends around
/// them. An exit handler may be waiting for one of them, so the hold lasts only for the exit
/// timeout.
class Plugin {
 public:
  /// Access to the DeviceInfo for the length of one call. It is empty unless the plugin is open.
  class Visit {
   public:
    explicit Visit(Plugin& plugin, WhenClosed when_closed = WhenClosed::kSucceed)
        : call_{&plugin, &plugin.visitors_.mine(), CallInProgress::innermost} {
      // Both this and close() write first and read second, so one of them sees the other.
      call_.count->fetch_add(1);
      info_ = plugin.state_.load() == State::kOpen ? plugin.info_
                                                   : plugin.admit_late(*call_.count, when_closed);
      CallInProgress::innermost = &call_;
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() {
      CallInProgress::innermost = call_.outer;
      call_.count->fetch_sub(1, std::memory_order_release);
    }

    explicit operator bool() const { return info_ != nullptr; }
    DeviceInfo& operator*() const { return *info_; }
    DeviceInfo* operator->() const { return info_; }

   private:
    CallInProgress call_;
    DeviceInfo* info_;
  };

  constexpr explicit Plugin(const backend::Description& description) : description_(description) {}

  const backend::Description& description() const { return description_; }

  /// Opens the driver, the first time. If that works, `arrange_close` is called straight after the
  /// driver's own start. No lock is held meanwhile, and a call from within the driver returns at
  /// once.
  void start(Result<std::unique_ptr<backend::Driver>> (*open_driver)(), void (*arrange_close)());
  /// For the thread that is exiting: holds the others' new work, and waits for their calls in
  /// progress. The plugin stays open.
  void hold_other_threads();
  /// Destroys the DeviceInfo once the calls in progress have returned, and publishes the report.
  void close();

  /// The status of `body(DeviceInfo&)`, run within a Visit.
  template <class Body>
  Status visit(WhenClosed when_closed, Body&& body) {
    const Visit devices(*this, when_closed);
    if (devices) [[likely]]
      return body(*devices);
    if (when_closed == WhenClosed::kSucceed && is_closed())
      return {};
    return Failure(why_unavailable());
  }

  /// Why a Visit is empty.
  Error why_unavailable() const;
  /// Null unless it has started and found no device.
  const Error* why_absent() const { return state_ == State::kAbsent ? why_absent_ : nullptr; }
  /// It was open, and what it held is gone or not this process's to release.
  bool is_closed() const { return state_ == State::kClosed || state_ == State::kInherited; }

  void name_leftovers_with(Device::NameLeftovers* name) { name_leftovers_ = name; }

  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

 private:
  enum class State {
    kUnstarted,
    kStarting,
    kAbsent,
    kOpen,
    kExiting,   ///< Open, but other threads are held.
    kDraining,  ///< close() waits for the calls in progress.
    kClosing,
    kClosed,
    kInherited,  ///< In a forked child, where the vendor's driver does not work.
  };

  using Clock = std::chrono::steady_clock;

  static bool is_open(State state) { return state == State::kOpen || state == State::kExiting; }
  DeviceInfo* admit_late(std::atomic<int>& count, WhenClosed when_closed);
  bool must_wait(State state, WhenClosed when_closed) const;
  /// How many visits this thread is inside: those in `count`, or else all.
  int own_visits(const std::atomic<int>* count = nullptr) const;
  /// Whether this thread is in the midst of a call, and so may hold our locks.
  bool is_interrupted() const;
  bool wait_for_visitors(Clock::time_point deadline);
  /// Waits for the calls in progress and for queued work, or else sets not_released_.
  void come_to_rest();
  void give_up(std::string_view reason);
  void take_last_look(Device& device);

  const backend::Description& description_;
  std::atomic<State> state_ = State::kUnstarted;
  /// The thread that is starting or closing the plugin.
  std::atomic<pthread_t> changer_{};
  std::atomic<Clock::time_point> held_until_{Clock::time_point::max()};
  /// Why exit has given up waiting. Empty until it has.
  std::string_view not_released_;
  DeviceInfo* info_ = nullptr;
  const Error* why_absent_ = nullptr;
  std::atomic<Device::NameLeftovers*> name_leftovers_ = nullptr;
  /// Set during close().
  Report* report_ = nullptr;
  bool is_locked_for_fork_ = false;
  PerThread<std::atomic<int>> visitors_;
};

}  // namespace tenure
