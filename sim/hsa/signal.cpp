#include "sim/hsa/signal.h"

#include <algorithm>
#include <condition_variable>
#include <utility>

namespace tenure::sim::hsa {

uint64_t timestamp() { return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count(); }

bool satisfies(hsa_signal_value_t value, hsa_signal_condition_t condition,
               hsa_signal_value_t operand) {
  switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ: return value == operand;
    case HSA_SIGNAL_CONDITION_NE: return value != operand;
    case HSA_SIGNAL_CONDITION_LT: return value < operand;
    default: return value >= operand;
  }
}

struct Signal::Waiter {
  void wake() {
    const std::lock_guard lock(mutex);
    is_woken = true;
    woken.notify_one();
  }

  /// False at the deadline.
  bool sleep(std::optional<Clock::time_point> deadline) {
    std::unique_lock lock(mutex);
    const auto take_wake_up = [this] { return std::exchange(is_woken, false); };
    if (deadline)
      return woken.wait_until(lock, *deadline, take_wake_up);
    woken.wait(lock, take_wake_up);
    return true;
  }

  std::mutex mutex;
  std::condition_variable woken;
  bool is_woken = false;
};

Past Signal::past() const {
  const std::lock_guard lock(mutex_);
  return past_;
}

void Signal::store(hsa_signal_value_t value, const Past& past) {
  const std::lock_guard lock(mutex_);
  past_ = past;
  value_ = value;
  std::ranges::for_each(waiters_, &Waiter::wake);
}

void Signal::subtract(hsa_signal_value_t value, const Past& past) {
  const std::lock_guard lock(mutex_);
  past_.join(past);
  value_ -= value;
  std::ranges::for_each(waiters_, &Waiter::wake);
}

void Signal::store_silently(hsa_signal_value_t value) {
  const std::lock_guard lock(mutex_);
  past_ = {};
  value_ = value;
}

void Signal::wait(std::span<Signal* const> signals, const std::function<bool()>& is_done,
                  std::optional<Clock::time_point> deadline) {
  if (is_done())
    return;
  Waiter waiter;
  for (Signal* signal : signals) {
    const std::lock_guard lock(signal->mutex_);
    signal->waiters_.push_back(&waiter);
  }
  while (!is_done() && waiter.sleep(deadline)) {
  }
  for (Signal* signal : signals) {
    const std::lock_guard lock(signal->mutex_);
    std::erase(signal->waiters_, &waiter);
  }
}

}  // namespace tenure::sim::hsa
