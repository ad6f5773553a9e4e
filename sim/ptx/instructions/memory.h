#pragma once

// What the families that access memory share.

#include "sim/ptx/decoder.h"

namespace tenure::sim::ptx {

/// Takes the ordering and the scope.
void take_ordering(Decoder& d);

/// Emits an access to the address in the operand `index`.
Instruction& emit_access(Decoder& d, Handler handler, size_t index);

}  // namespace tenure::sim::ptx
