#include "check/costs/turns.h"

#include <thread>

namespace tenure::check {

void Turns::wait(uint64_t team) {
  // The team before is mostly about to end, and sleeping would take longer than it does.
  for (int tries = 0; tries < 100; ++tries) {
    if (team <= turn_)
      return;
    std::this_thread::yield();
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return team <= turn_; });
}

void Turns::end(uint64_t team) {
  const std::lock_guard lock(mutex_);
  for (; next_ <= team; ++next_)
    running_.push_back(next_);
  std::erase(running_, team);
  turn_ = std::max(turn_.load(), running_.empty() ? next_ : running_.front());
  changed_.notify_all();
}

void Turns::give_up() {
  const std::lock_guard lock(mutex_);
  turn_ = UINT64_MAX;
  changed_.notify_all();
}

}  // namespace tenure::check
