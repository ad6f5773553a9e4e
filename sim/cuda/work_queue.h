#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "sim/core/observer.h"

namespace tenure::sim::cuda {

/// Work that runs in order on a thread of its own. The thread starts with the first piece and ends
/// after the last, once this object is gone. Thread-safe.
class WorkQueue {
 public:
  /// It is given all that it follows, and adds itself.
  using Work = std::function<void(Past&)>;

 private:
  struct Piece {
    Work work;
    std::shared_ptr<Past> past;
  };

  struct State {
    std::mutex mutex;
    std::condition_variable submitted_more;
    std::condition_variable completed_more;
    std::deque<Piece> pending;
    std::shared_ptr<const Past> latest_past = std::make_shared<Past>();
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
    /// The result is all that has then been done.
    Past wait() const;

   private:
    friend WorkQueue;
    explicit Mark(const std::shared_ptr<State>& state)
        : state_(state), count_(state->submitted), past_(state->latest_past) {}

    std::shared_ptr<State> state_;
    uint64_t count_ = 0;
    std::shared_ptr<const Past> past_;  ///< Written before the mark is reached.
  };

  WorkQueue() = default;
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  ~WorkQueue();

  Mark submit(Work work);
  Mark mark() const;

 private:
  static void serve(State& state);

  const std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace tenure::sim::cuda
