#include "runtime/idling.h"

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <new>
#include <thread>

#include "common/base/immortal.h"
#include "common/openmp/libomp.h"

namespace tenure::runtime::idling {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kNap(1);
/// If no construct is at work after so many naps, they have been cancelled or wait for something
/// else. Naps are counted, and not time, since a busy machine may run no thread of ours for long.
constexpr unsigned kMostIdleNaps = 50;
/// A wait that is shorter than this is not worth the cost of being woken.
constexpr std::chrono::microseconds kSpin(50);
/// A helper looks for tasks between two yields, and this gives it time to find one.
constexpr unsigned kYieldsBeforeSleep = 4;

struct State {
  std::mutex mutex;
  std::condition_variable has_finished_all;
  std::condition_variable may_have_task;
  /// The task that made all the unfinished ones, or null if several did.
  libomp::TaskId creator = nullptr;
  int at_work = 0;
};

/// It changes under the mutex.
constinit std::atomic<int64_t> unfinished = 0;
constinit thread_local int work_depth = 0;
constinit thread_local unsigned yields = 0;
/// Since its last `taskwait`.
constinit thread_local bool has_host_tasks = false;

State& state() {
  // A child of fork has none of the threads that held the mutex or slept.
  [[maybe_unused]] static const int is_registered = pthread_atfork(nullptr, nullptr, [] {
    new (&immortal<State>()) State;
    unfinished = 0;
  });
  return immortal<State>();
}

}  // namespace

void note_new_task(int32_t thread) {
  const libomp::TaskId task = libomp::present_task(thread);
  State& all = state();
  {
    const std::lock_guard lock(all.mutex);
    all.creator = unfinished++ == 0 || all.creator == task ? task : nullptr;
  }
  all.may_have_task.notify_one();
}

void note_dependent_host_task() { has_host_tasks = true; }

void begin_work() {
  ++work_depth;
  yields = 0;
  State& all = state();
  {
    const std::lock_guard lock(all.mutex);
    ++all.at_work;
  }
  // Whatever made this construct ready may have done the same for others.
  if (unfinished > 1)
    all.may_have_task.notify_one();
}

void end_work(bool is_finished) {
  --work_depth;
  State& all = state();
  std::unique_lock lock(all.mutex);
  --all.at_work;
  // A child of fork may end work that its parent began.
  if (!is_finished || unfinished == 0)
    return;
  if (--unfinished == 0) {
    lock.unlock();
    all.has_finished_all.notify_all();
  }
}

void sleep_before_taskwait(int32_t thread) {
  // In a team, this thread is wanted for the team's tasks.
  if (unfinished == 0 || work_depth != 0 || has_host_tasks || libomp::is_in_parallel())
    return;
  const libomp::TaskId task = libomp::present_task(thread);
  State& all = state();
  const Clock::time_point start = Clock::now();
  for (unsigned idle_naps = 0; idle_naps < kMostIdleNaps;) {
    std::unique_lock lock(all.mutex);
    if (task == nullptr || all.creator != task || unfinished == 0)
      return;
    if (Clock::now() - start < kSpin) {
      lock.unlock();
      std::this_thread::yield();
    } else {
      all.has_finished_all.wait_for(lock, kNap, [] { return unfinished == 0; });
      idle_naps = all.at_work == 0 ? idle_naps + 1 : 0;
    }
  }
}

void note_taskwait(int32_t thread) {
  has_host_tasks = false;
  if (unfinished == 0)
    return;
  const libomp::TaskId task = libomp::present_task(thread);
  State& all = state();
  const std::lock_guard lock(all.mutex);
  if (task != nullptr && all.creator == task)
    unfinished = 0;
}

bool sleep_as_helper() {
  if (unfinished == 0 || work_depth != 0 || ++yields <= kYieldsBeforeSleep || !libomp::is_helper())
    return false;
  State& all = state();
  std::unique_lock lock(all.mutex);
  const bool was_called = all.may_have_task.wait_for(lock, kNap) == std::cv_status::no_timeout;
  yields = was_called ? 0 : kYieldsBeforeSleep;
  return true;
}

}  // namespace tenure::runtime::idling
