#pragma once

#include <atomic>
#include <chrono>
#include <list>
#include <mutex>
#include <utility>

#include "common/base/spin_lock.h"
#include "dynamic_hsa/library.h"
#include "plugins/amdgpu/alarm.h"
#include "plugins/amdgpu/options.h"

namespace tenure::amdgpu {

class SignalPool;

/// A shared reference to the completion signal of one operation, which takes it from 1 to 0.
///
/// The signal is set to 1 again only when its last reference has gone. So whoever may still read it
/// holds one: a waiting thread, an event, and each queued operation that depends on it.
class Signal {
 public:
  Signal() = default;
  Signal(const Signal& other) : slot_(other.slot_) {
    if (slot_ != nullptr)
      slot_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Signal(Signal&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {}
  Signal& operator=(Signal other) noexcept {
    std::swap(slot_, other.slot_);
    return *this;
  }
  ~Signal() {
    if (slot_ != nullptr)
      release();
  }

  explicit operator bool() const { return slot_ != nullptr; }
  /// Zero for an empty reference, which packets take as no signal.
  hsa_signal_t handle() const { return slot_ != nullptr ? slot_->handle.get() : hsa_signal_t{}; }

  /// The queue that holds the operation's packet. Null for a copy, and once the packet is retired.
  hsa_queue_t* queue() const { return slot_->queue.load(std::memory_order_acquire); }
  void set_queue(hsa_queue_t* queue) { slot_->queue.store(queue, std::memory_order_release); }

 private:
  friend class SignalPool;

  struct Destroy {
    using Handle = hsa_signal_t;
    static constexpr Resource kKind = Resource::kSignal;
    const hsa::Library* hsa;
    Status operator()(hsa_signal_t signal) const {
      return TENURE_HSA(*hsa, hsa_signal_destroy, signal);
    }
  };

  struct Slot {
    Owner<Destroy> handle;
    SignalPool* pool = nullptr;
    std::atomic<uint32_t> references = 0;
    std::atomic<hsa_queue_t*> queue = nullptr;
    std::atomic<uint64_t> gpu = 0;  ///< The handle of the operation's agent.
    Slot* next_idle = nullptr;
    std::list<Slot>::iterator position;
  };

  explicit Signal(Slot* slot) : slot_(slot) {
    slot->references.store(1, std::memory_order_relaxed);
  }
  void release();

  Slot* slot_ = nullptr;
};

/// Makes, reuses and waits for the signals of all GPUs, since an event may cross from one to
/// another. Thread-safe. It outlives every Signal.
class SignalPool {
 public:
  /// The runtime's timeouts count `ticks_per_second`.
  SignalPool(const hsa::Library& hsa, Alarm& alarm, const Options& options,
             uint64_t ticks_per_second)
      : hsa_(hsa),
        alarm_(alarm),
        spin_time_(options.spin_time),
        ticks_per_second_(ticks_per_second) {}

  uint64_t ticks_per_second() const { return ticks_per_second_; }

  /// A signal whose value is 1, for an operation on `gpu`.
  Result<Signal> take(hsa_agent_t gpu);
  /// Makes sure that `count` signals exist.
  Status reserve(size_t count);

  /// After an alarm, abandoned work also counts as finished: check the alarm afterwards.
  bool has_finished(const Signal& signal);
  /// The same, but it does not make the operation's results visible to this thread.
  bool seems_finished(const Signal& signal) const { return value_of(*signal.slot_) <= 0; }
  /// Whether an operation on `gpu` is unfinished, or was when the alarm was raised.
  bool may_have_work_on(hsa_agent_t gpu);
  /// Spins for a while and then sleeps. An alarm ends the wait, and stops every busy queue.
  Status wait(const Signal& signal);
  /// After an alarm: gives a copy until `deadline` to run out. A GPU that has faulted may never
  /// finish it.
  void wait_until(const Signal& signal, std::chrono::steady_clock::time_point deadline);

 private:
  friend class Signal;
  using Slot = Signal::Slot;

  hsa_signal_value_t value_of(const Slot& slot) const {
    return hsa_.hsa_signal_load_relaxed(slot.handle.get());
  }
  Result<Slot*> create();
  void give_back(Slot* slot);
  bool is_final(hsa_signal_value_t value);
  bool wait_once(const Signal& signal, std::chrono::microseconds time, hsa_wait_state_t state);
  void look_for_failed_copies();
  void abandon_packets();

  const hsa::Library& hsa_;
  Alarm& alarm_;
  const std::chrono::microseconds spin_time_;
  const uint64_t ticks_per_second_;

  std::mutex slots_mutex_;
  std::list<Slot> slots_;

  SpinLock idle_lock_;
  Slot* idle_ = nullptr;
  size_t idle_count_ = 0;
};

}  // namespace tenure::amdgpu
