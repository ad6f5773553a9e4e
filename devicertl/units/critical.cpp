#include "../critical.cpp"

#include "../uses.h"

const bool tenure::kProgramHasCritical = true;
