#pragma once

#include <sched.h>
#include <unistd.h>

#include <algorithm>

namespace tenure {

/// Waits for a condition that no signal announces, at no cost to whoever brings it about. Most such
/// waits are short, so it first yields; then it sleeps, a little longer each time.
class Backoff {
 public:
  void pause() {
    if (yields_left_ > 0) {
      --yields_left_;
      sched_yield();
      return;
    }
    usleep(microseconds_);
    microseconds_ = std::min<useconds_t>(2 * microseconds_, 1000);
  }

 private:
  unsigned yields_left_ = 64;
  useconds_t microseconds_ = 8;
};

}  // namespace tenure
