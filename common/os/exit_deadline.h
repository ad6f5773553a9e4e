#pragma once

#include <chrono>

#include "common/os/process_wide.h"

namespace tenure {

/// For an exit handler: if the handlers after it take longer than `time`, the process ends without
/// them, with its buffers flushed and the status that exit was given.
TENURE_PROCESS_WIDE void end_process_within(std::chrono::seconds time);

}  // namespace tenure
