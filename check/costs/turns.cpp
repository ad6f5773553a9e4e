#include "check/costs/turns.h"

namespace tenure::check {

void Turns::wait(uint64_t team) {
  std::unique_lock lock(mutex_);
  changed_.wait(
      lock, [&] { return has_given_up_ || team == (running_.empty() ? next_ : running_.front()); });
}

void Turns::end(uint64_t team) {
  const std::lock_guard lock(mutex_);
  for (; next_ <= team; ++next_)
    running_.push_back(next_);
  std::erase(running_, team);
  changed_.notify_all();
}

void Turns::give_up() {
  const std::lock_guard lock(mutex_);
  has_given_up_ = true;
  changed_.notify_all();
}

}  // namespace tenure::check
