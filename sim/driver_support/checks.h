#pragma once

#include "sim/core/driver.h"

namespace tenure::sim {

/// Gives the driver its checker and its counter of costs, as far as the user has asked for them.
/// The driver is never destroyed.
void install_checks(Driver& driver);

}  // namespace tenure::sim
