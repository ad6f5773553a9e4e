#include "sim/driver_support/threads.h"

#include <unistd.h>

#include <cstdio>
#include <system_error>

#include "common/os/messages.h"

namespace tenure::sim {

void end_for_lack_of_memory() {
  // This must not allocate, and exit handlers would wait for the work that has just been lost.
  std::fputs("tenure: error: software GPU: the host has too little memory to go on\n", stderr);
  std::fflush(stdout);
  _exit(1);
}

std::thread start_thread(std::string_view purpose, std::function<void()> body) {
  try {
    return std::thread([body = std::move(body)] { run_or_end(body); });
  } catch (const std::system_error& error) {
    print_error(
        fmt::format("software GPU: cannot start a thread for {}: {} (see ulimit -u and ulimit -v)",
                    purpose, error.code().message()));
    throw;
  }
}

}  // namespace tenure::sim
