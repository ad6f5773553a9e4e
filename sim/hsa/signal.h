#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "dynamic_hsa/api/hsa.h"
#include "sim/core/observer.h"

namespace tenure::sim::hsa {

using Clock = std::chrono::steady_clock;

/// The system's timestamps count nanoseconds of Clock.
inline constexpr uint64_t kTimestampHertz = 1'000'000'000;
uint64_t timestamp();

bool satisfies(hsa_signal_value_t value, hsa_signal_condition_t condition,
               hsa_signal_value_t operand);

/// A value that threads can wait on, several at a time. Thread-safe.
class Signal {
 public:
  explicit Signal(hsa_signal_value_t value = 0) : value_(value) {}

  hsa_signal_value_t load() const { return value_; }
  /// The work that whoever sees the present value is ordered after.
  Past past() const;

  void store(hsa_signal_value_t value, const Past& past = {});
  void subtract(hsa_signal_value_t value, const Past& past = {});
  /// Wakes nobody.
  void store_silently(hsa_signal_value_t value);

  /// Blocks until `is_done`, which is tried whenever one of `signals` changes, or until `deadline`.
  static void wait(std::span<Signal* const> signals, const std::function<bool()>& is_done,
                   std::optional<Clock::time_point> deadline = std::nullopt);

  /// When the work that last completed this signal ran, if profiling was on.
  std::atomic<uint64_t> start_time = 0;
  std::atomic<uint64_t> end_time = 0;

  /// It raises no interrupt, so it can have no handler. Set before anyone else sees it.
  bool is_only_polled = false;

  /// Its handle is gone, though queued work may still hold it.
  std::atomic<bool> is_destroyed = false;

  /// Set for a queue's doorbell, before anyone else sees it. It takes the place of a store.
  std::function<void(hsa_signal_value_t)> ring;

 private:
  struct Waiter;

  std::atomic<hsa_signal_value_t> value_;
  mutable std::mutex mutex_;
  Past past_;
  std::vector<Waiter*> waiters_;
};

using SignalPtr = std::shared_ptr<Signal>;

}  // namespace tenure::sim::hsa
