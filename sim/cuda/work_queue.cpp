#include "sim/cuda/work_queue.h"

#include <thread>

namespace tenure::sim::cuda {

bool WorkQueue::Mark::is_reached() const {
  if (!state_)
    return true;
  const std::lock_guard lock(state_->mutex);
  return state_->completed >= count_;
}

void WorkQueue::Mark::wait() const {
  if (!state_)
    return;
  std::unique_lock lock(state_->mutex);
  state_->completed_more.wait(lock, [&] { return state_->completed >= count_; });
}

WorkQueue::~WorkQueue() {
  const std::lock_guard lock(state_->mutex);
  state_->is_closed = true;
  state_->submitted_more.notify_one();
}

WorkQueue::Mark WorkQueue::submit(std::function<void()> work) {
  std::unique_lock lock(state_->mutex);
  if (state_->submitted == 0)
    std::thread([state = state_] { serve(*state); }).detach();
  state_->pending.push_back(std::move(work));
  Mark mark(state_, ++state_->submitted);
  lock.unlock();
  state_->submitted_more.notify_one();
  return mark;
}

WorkQueue::Mark WorkQueue::mark() const {
  const std::lock_guard lock(state_->mutex);
  return {state_, state_->submitted};
}

void WorkQueue::serve(State& state) {
  std::unique_lock lock(state.mutex);
  while (true) {
    state.submitted_more.wait(lock, [&] { return state.is_closed || !state.pending.empty(); });
    if (state.pending.empty())
      return;
    std::function<void()> work = std::move(state.pending.front());
    state.pending.pop_front();
    lock.unlock();
    work();
    work = nullptr;  // What it kept alive goes before anyone sees it complete.
    lock.lock();
    ++state.completed;
    state.completed_more.notify_all();
  }
}

}  // namespace tenure::sim::cuda
