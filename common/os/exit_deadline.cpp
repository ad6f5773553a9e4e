#include "common/os/exit_deadline.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace tenure {

void end_process_within(std::chrono::seconds time) {
  static constinit std::atomic<unsigned> seconds = 0;
  static constinit std::atomic<int> exit_status = 0;
  if (seconds.exchange(time.count()) != 0)
    return;
  // A handler that is registered during exit runs next, and only this kind learns the status.
  on_exit(
      [](int status, void*) {
        exit_status = status;
        const auto end = [](void*) -> void* {
          for (unsigned left = seconds; left != 0;)
            left = sleep(left);
          std::fflush(nullptr);
          _exit(exit_status);
        };
        if (pthread_t thread{}; pthread_create(&thread, nullptr, end, nullptr) == 0)
          pthread_detach(thread);
      },
      nullptr);
}

}  // namespace tenure
