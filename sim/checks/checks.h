#pragma once

#include "sim/core/driver.h"

namespace tenure::sim::checks {

/// Gives the driver its checker, if the user has asked for checks. The driver is never destroyed.
void install(Driver& driver);

}  // namespace tenure::sim::checks
