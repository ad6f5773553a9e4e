#include "sim/driver_support/threads.h"

#include <system_error>

#include "common/os/messages.h"

namespace tenure::sim {

std::thread start_thread(std::string_view purpose, std::function<void()> body) {
  try {
    return std::thread(std::move(body));
  } catch (const std::system_error& error) {
    print_error(
        fmt::format("software GPU: cannot start a thread for {}: {} (see ulimit -u and ulimit -v)",
                    purpose, error.code().message()));
    throw;
  }
}

}  // namespace tenure::sim
