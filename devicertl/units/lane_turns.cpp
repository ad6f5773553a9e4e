#include "../lane_turns.cpp"

#include "../uses.h"

const bool tenure::kProgramHasLaneTurns = true;
