#pragma once

// What the layers below check/ tell the process's log of findings, which defines these functions.
// Thread-safe.

#include <string>
#include <string_view>

#include "common/base/mistake.h"
#include "common/os/process_wide.h"

namespace tenure::findings {

/// Whether TENURE_CHECKS is on.
TENURE_PROCESS_WIDE bool are_wanted();

// Call these two only if findings are wanted. A run that calls neither has checked nothing.
TENURE_PROCESS_WIDE void count_kernel();
TENURE_PROCESS_WIDE void note_data_on_device();

/// The words for a mistake that its finder prints by itself, as the host device and the pool do. If
/// findings are wanted, it is counted and filed too. `line` is "file.c:12", or empty.
TENURE_PROCESS_WIDE std::string record(const Mistake& mistake, std::string_view place,
                                       std::string_view line = "");

}  // namespace tenure::findings
