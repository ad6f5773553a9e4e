#pragma once

// The usual case of the check for races, without branches, so that it runs on vector units. It is
// sure only of the absence of a race; whatever it doubts gets a closer look.

#include "sim/checks/ordering.h"
#include "sim/checks/target.h"

namespace tenure::sim::checks {

/// Of the lanes of an access.
struct Stamped {
  uint64_t lanes = 0;
  /// Those of them whose cells many teams have now read.
  uint64_t widely_read = 0;
};

/// Stamps a plain access, in the lanes where nothing is in doubt. `first` is lane zero's stamp.
Stamped stamp_quickly(const Touch& touch, Stamp first, const TeamOrder& order);

}  // namespace tenure::sim::checks
