#include "sim/cuda/work_queue.h"

#include "sim/driver_support/threads.h"

namespace tenure::sim::cuda {

bool WorkQueue::Mark::is_reached() const {
  if (!state_)
    return true;
  const std::lock_guard lock(state_->mutex);
  return state_->completed >= count_;
}

Past WorkQueue::Mark::wait() const {
  if (!state_)
    return {};
  std::unique_lock lock(state_->mutex);
  state_->completed_more.wait(lock, [&] { return state_->completed >= count_; });
  return *past_;
}

WorkQueue::~WorkQueue() {
  const std::lock_guard lock(state_->mutex);
  state_->is_closed = true;
  state_->submitted_more.notify_one();
}

WorkQueue::Mark WorkQueue::submit(Work work) {
  std::unique_lock lock(state_->mutex);
  if (state_->submitted == 0)
    start_thread("a stream", [state = state_] { serve(*state); }).detach();
  state_->latest_past =
      state_->pending.emplace_back(std::move(work), std::make_shared<Past>()).past;
  ++state_->submitted;
  Mark mark(state_);
  lock.unlock();
  state_->submitted_more.notify_one();
  return mark;
}

WorkQueue::Mark WorkQueue::mark() const {
  const std::lock_guard lock(state_->mutex);
  return Mark(state_);
}

void WorkQueue::serve(State& state) {
  Past past;
  std::unique_lock lock(state.mutex);
  while (true) {
    state.submitted_more.wait(lock, [&] { return state.is_closed || !state.pending.empty(); });
    if (state.pending.empty())
      return;
    Piece piece = std::move(state.pending.front());
    state.pending.pop_front();
    lock.unlock();
    piece.work(past);
    *piece.past = past;
    piece.work = nullptr;  // What it kept alive goes before anyone sees it complete.
    lock.lock();
    ++state.completed;
    state.completed_more.notify_all();
  }
}

}  // namespace tenure::sim::cuda
