#pragma once

#include "sim/core/diagnosis.h"

namespace tenure::sim::gfx9 {

/// Why a wave cannot go on.
struct Fault {
  /// As hardware would report it.
  enum class Kind {
    kMemory,    ///< A page fault.
    kAperture,  ///< A wrong access to LDS or scratch.
    kIllegalInstruction,
    kException,
  };

  Kind kind = Kind::kException;
  Mistake mistake;
  int lane = 0;
  Address address = 0;  ///< Of a page fault.
};

}  // namespace tenure::sim::gfx9
