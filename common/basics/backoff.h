#pragma once

#include <unistd.h>

#include <algorithm>

namespace tenure {

/// Sleeps a little longer each time, for a condition that no signal announces.
class Backoff {
 public:
  void pause() {
    usleep(microseconds_);
    microseconds_ = std::min<useconds_t>(2 * microseconds_, 1000);
  }

 private:
  useconds_t microseconds_ = 8;
};

}  // namespace tenure
