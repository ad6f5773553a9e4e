#include "../uses.h"
#include "../waiting_locks.cpp"

const bool tenure::kProgramHasLocks = true;
