#pragma once

// What the program uses. For AMD's GPUs the runtime is an archive of the files in units/. core.cpp
// defines these as false, and each of the others replaces one if the linker has to take it.

namespace tenure {

extern const bool kProgramHasBarriers;
extern const bool kProgramHasCritical;
extern const bool kProgramHasLaneTurns;
extern const bool kProgramHasLocks;

}  // namespace tenure
