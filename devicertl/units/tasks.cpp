#include "../tasks.cpp"

const bool tenure::kProgramHasTasks = true;
