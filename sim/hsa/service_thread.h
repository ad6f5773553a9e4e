#pragma once

#include <functional>
#include <iterator>
#include <mutex>
#include <thread>
#include <vector>

#include "sim/driver_support/threads.h"
#include "sim/hsa/signal.h"

namespace tenure::sim::hsa {

/// Joins `thread`, unless it is this one: a callback may destroy what called it, or call exit.
inline void join_unless_current(std::thread& thread) {
  if (thread.get_id() == std::this_thread::get_id())
    thread.detach();
  else if (thread.joinable())
    thread.join();
}

/// A thread that starts with its first job, and holds jobs until signals let them run.
template <class Job>
class ServiceThread {
 public:
  /// Runs and removes the jobs that it can, and gives the signals that the others wait for.
  using Step = std::function<std::vector<Signal*>(std::vector<Job>&)>;
  /// Whether Step would now run something.
  using IsReady = std::function<bool(const std::vector<Job>&)>;

  /// `purpose` is a literal.
  ServiceThread(std::string_view purpose, Step step, IsReady is_ready)
      : purpose_(purpose), step_(std::move(step)), is_ready_(std::move(is_ready)) {}

  void submit(Job job) {
    const std::lock_guard lock(mutex_);
    if (!thread_.joinable())
      thread_ = start_thread(purpose_, [this, run = run_] { serve(run); });
    inbox_.push_back(std::move(job));
    changes_.subtract(1);
  }

  /// Drops the jobs that have not begun. A later job starts a new thread.
  void stop() {
    std::unique_lock lock(mutex_);
    std::thread thread = std::move(thread_);
    inbox_.clear();
    ++run_;
    changes_.subtract(1);
    lock.unlock();
    join_unless_current(thread);
  }

 private:
  void serve(uint64_t run) {
    std::vector<Job> jobs;
    while (true) {
      std::unique_lock lock(mutex_);
      if (run_ != run)
        return;
      const hsa_signal_value_t seen = changes_.load();
      std::move(inbox_.begin(), inbox_.end(), std::back_inserter(jobs));
      inbox_.clear();
      lock.unlock();

      std::vector<Signal*> awaited = step_(jobs);
      awaited.push_back(&changes_);
      Signal::wait(awaited, [&] { return changes_.load() != seen || is_ready_(jobs); });
    }
  }

  const std::string_view purpose_;
  const Step step_;
  const IsReady is_ready_;
  Signal changes_;
  std::mutex mutex_;
  std::vector<Job> inbox_;
  uint64_t run_ = 0;
  std::thread thread_;
};

}  // namespace tenure::sim::hsa
