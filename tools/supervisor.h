#pragma once

// Runs a command as a child, and outlives it and all that it starts.

#include <sys/types.h>

#include <functional>

#include "common/base/error.h"

namespace tenure::tool {

/// How the child ended.
struct Ending {
  pid_t process = 0;
  /// The exit status, as a shell would give it.
  int status = 0;
  /// The signal that ended it, or zero.
  int signal = 0;
  /// False if the program could not be started. The child has said why.
  bool has_started = true;
};

/// Calls `become` in a child, where it returns only if it cannot execute the program. Meanwhile it
/// calls `on_readable` whenever `descriptor` may have something to read, and passes signals on.
Result<Ending> supervise(const std::function<int()>& become, int descriptor,
                         const std::function<void()>& on_readable);

/// Ends this process by `signal`, so that its parent sees what it would have seen of the child.
void end_by_signal(int signal);

}  // namespace tenure::tool
