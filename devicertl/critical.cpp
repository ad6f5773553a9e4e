// The critical construct. The compiler makes a zeroed variable for each name.

#include "mutex.h"

using namespace tenure;

TENURE_ENTRY void __kmpc_critical(void*, i32, Mutex* name) { name->take(); }
TENURE_ENTRY void __kmpc_critical_with_hint(void*, i32, Mutex* name, u32) { name->take(); }
TENURE_ENTRY void __kmpc_end_critical(void*, i32, Mutex* name) { name->give_back(); }
