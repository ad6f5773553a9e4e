#pragma once

#include "sim/ptx/syntax.h"

namespace tenure::sim::ptx {

/// Whether the function has a loop with a volatile load and no volatile store, which may be waiting
/// for another thread. A function that is called may be in its caller's loop.
bool may_wait_on_volatile(const syntax::Function& function);

}  // namespace tenure::sim::ptx
