#pragma once

#include <sched.h>
#include <unistd.h>

namespace tenure::runtime {

/// Waiting for another thread's construct, which costs that thread nothing. The wait is mostly
/// short, but may last as long as a kernel.
class Backoff {
 public:
  void wait() {
    constexpr unsigned kYields = 64;
    constexpr useconds_t kSleep = 50;
    if (++waits_ <= kYields)
      sched_yield();
    else
      usleep(kSleep);
  }

 private:
  unsigned waits_ = 0;
};

}  // namespace tenure::runtime
