#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace tenure::sim::cuda {

/// Work that runs in order on a thread of its own. The thread starts with the first piece and ends
/// after the last, once this object is gone. Thread-safe.
class WorkQueue {
  struct State {
    std::mutex mutex;
    std::condition_variable submitted_more;
    std::condition_variable completed_more;
    std::deque<std::function<void()>> pending;
    uint64_t submitted = 0;
    uint64_t completed = 0;
    bool is_closed = false;
  };

 public:
  /// All the work that a queue had been given at some moment. It may outlive the queue.
  class Mark {
   public:
    /// No work.
    Mark() = default;

    bool is_reached() const;
    void wait() const;

   private:
    friend WorkQueue;
    Mark(std::shared_ptr<State> state, uint64_t count) : state_(std::move(state)), count_(count) {}

    std::shared_ptr<State> state_;
    uint64_t count_ = 0;
  };

  WorkQueue() = default;
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  ~WorkQueue();

  Mark submit(std::function<void()> work);
  Mark mark() const;

 private:
  static void serve(State& state);

  const std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace tenure::sim::cuda
