#include "../critical.cpp"

const bool tenure::kProgramHasCriticalLocks = kCriticalTakesWholeWarp;
