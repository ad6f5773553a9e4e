#pragma once

#include "check/words/race.h"

namespace tenure::check {

/// gfortran keeps a region's own variables in memory that has no name. This calls the subject of
/// such a race what the writer's statement assigns to, if the source can be read. An optimiser may
/// move a store to another statement, so it is only for a checking build.
void name_by_fortran_source(Race& race);

}  // namespace tenure::check
