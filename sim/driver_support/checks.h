#pragma once

#include "sim/core/driver.h"

namespace tenure::sim {

/// Gives the driver its checker and its counter of costs, as far as the user has asked for them.
/// The driver is never destroyed.
void install_checks(Driver& driver);

/// The program's line that has led to this call. It is unknown unless checks are on.
SourceFrame calling_line();

}  // namespace tenure::sim
