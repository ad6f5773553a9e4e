// The process's one profile: a timeline in Chrome's trace format, and a table at exit. Thread-safe.

#pragma once

#include "common/os/process_wide.h"

namespace tenure::profile {

/// Call these only if the settings ask for a profile. Each plugin joins when it opens and leaves
/// when it has closed; the last to leave completes the file and prints the table.
TENURE_PROCESS_WIDE void join();
TENURE_PROCESS_WIDE void leave();

}  // namespace tenure::profile
