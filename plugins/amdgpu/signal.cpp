#include "plugins/amdgpu/signal.h"

#include <algorithm>
#include <vector>

#include "common/base/backoff.h"

namespace tenure::amdgpu {
namespace {

using std::chrono::microseconds;

/// Each signal takes one of the 4096 events that the kernel gives a process, which HIP shares.
constexpr size_t kMostIdleSignals = 1024;

/// Work that faults never completes its signal, so a waiter looks at the alarm this often.
constexpr microseconds kWaitSlice{100'000};

}  // namespace

void Signal::release() {
  if (slot_->references.fetch_sub(1, std::memory_order_acq_rel) == 1)
    slot_->pool->give_back(slot_);
}

Result<Signal> SignalPool::take(hsa_agent_t gpu) {
  std::unique_lock lock(idle_lock_);
  Slot* slot = idle_;
  if (slot == nullptr) [[unlikely]] {
    lock.unlock();
    slot = TENURE_TRY(create());
  } else {
    idle_ = slot->next_idle;
    --idle_count_;
    lock.unlock();
    // Nobody waits for it yet, and queuing the operation publishes the store.
    hsa_.hsa_signal_silent_store_relaxed(slot->handle.get(), 1);
  }
  slot->gpu.store(gpu.handle, std::memory_order_relaxed);
  return Signal(slot);
}

Status SignalPool::reserve(size_t count) {
  std::vector<Signal> signals;
  while (signals.size() < count)
    signals.push_back(TENURE_TRY(take({})));
  return {};
}

Result<Signal::Slot*> SignalPool::create() {
  hsa_signal_t signal{};
  TENURE_TRY(TENURE_HSA(hsa_, hsa_signal_create, 1, 0, nullptr, &signal));
  Owner<Signal::Destroy> handle(signal, {&hsa_});

  const std::lock_guard lock(slots_mutex_);
  Slot& slot = slots_.emplace_front();
  slot.handle = std::move(handle);
  slot.pool = this;
  slot.position = slots_.begin();
  return &slot;
}

void SignalPool::give_back(Slot* slot) {
  {
    const std::lock_guard lock(idle_lock_);
    if (idle_count_ < kMostIdleSignals) [[likely]] {
      slot->next_idle = std::exchange(idle_, slot);
      ++idle_count_;
      return;
    }
  }
  const std::lock_guard lock(slots_mutex_);
  slots_.erase(slot->position);
}

bool SignalPool::is_final(hsa_signal_value_t value) {
  if (value < 0) [[unlikely]]
    alarm_.raise("hsa_amd_memory_async_copy failed after it was queued");
  return value <= 0;
}

bool SignalPool::has_finished(const Signal& signal) {
  return is_final(hsa_.hsa_signal_load_scacquire(signal.handle()));
}

bool SignalPool::may_have_work_on(hsa_agent_t gpu) {
  // Whoever abandons packets holds the lock while waiting for the runtime, which is calling this.
  std::unique_lock lock(slots_mutex_, std::defer_lock);
  for (Backoff backoff; !lock.try_lock() && !alarm_.is_raised();)
    backoff.pause();
  return alarm_.is_raised() || std::ranges::any_of(slots_, [&](const Slot& slot) {
           return slot.references != 0 && slot.gpu == gpu.handle && value_of(slot) > 0;
         });
}

bool SignalPool::wait_once(const Signal& signal, microseconds time, hsa_wait_state_t state) {
  const uint64_t ticks = time.count() * ticks_per_second_ / microseconds::period::den;
  return is_final(
      hsa_.hsa_signal_wait_scacquire(signal.handle(), HSA_SIGNAL_CONDITION_LT, 1, ticks, state));
}

Status SignalPool::wait(const Signal& signal) {
  for (microseconds spin_left = spin_time_; !alarm_.is_raised();) {
    if (spin_left.count() > 0) {
      if (wait_once(signal, std::min(spin_left, kWaitSlice), HSA_WAIT_STATE_ACTIVE))
        break;
      spin_left -= kWaitSlice;
    } else {
      if (wait_once(signal, kWaitSlice, HSA_WAIT_STATE_BLOCKED))
        break;
      look_for_failed_copies();
    }
  }
  if (!alarm_.is_raised()) [[likely]]
    return {};
  abandon_packets();
  return alarm_.check();
}

void SignalPool::wait_until(const Signal& signal, std::chrono::steady_clock::time_point deadline) {
  while (std::chrono::steady_clock::now() < deadline) {
    if (wait_once(signal, kWaitSlice, HSA_WAIT_STATE_BLOCKED))
      return;
  }
}

// A failed copy's signal goes below zero, and whatever depends on it then waits for ever.
void SignalPool::look_for_failed_copies() {
  const std::lock_guard lock(slots_mutex_);
  for (const Slot& slot : slots_) {
    if (slot.references.load(std::memory_order_relaxed) != 0)
      is_final(value_of(slot));
  }
}

// A copy cannot be cancelled, and one that depends on a dead packet would block its engine for
// good. So stop the queues first, and then complete their packets by hand.
void SignalPool::abandon_packets() {
  const std::lock_guard lock(slots_mutex_);
  std::vector<hsa_queue_t*> stopped;
  std::vector<hsa_signal_t> abandoned;
  for (Slot& slot : slots_) {
    hsa_queue_t* queue = slot.queue.exchange(nullptr, std::memory_order_acq_rel);
    if (queue != nullptr && std::find(stopped.begin(), stopped.end(), queue) == stopped.end()) {
      report_failure(TENURE_HSA(hsa_, hsa_queue_inactivate, queue));
      stopped.push_back(queue);
    }
    if (queue != nullptr || value_of(slot) < 0)
      abandoned.push_back(slot.handle.get());
  }
  for (const hsa_signal_t signal : abandoned)
    hsa_.hsa_signal_store_screlease(signal, 0);
}

}  // namespace tenure::amdgpu
