#pragma once

#include "sim/core/driver.h"

namespace tenure::sim {

/// Gives the driver its checker, if the user has asked for checks. The driver is never destroyed.
void install_checks(Driver& driver);

}  // namespace tenure::sim
