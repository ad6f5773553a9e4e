#pragma once

#include "sim/core/diagnosis.h"

namespace tenure::sim::gfx9 {

/// Why a wave cannot go on.
struct Fault {
  /// As hardware would report it.
  enum class Kind {
    kMemory,    ///< A page fault.
    kAperture,  ///< A wrong access to LDS or scratch.
    kStuck,     ///< Hardware would hang.
    kIllegalInstruction,
    kException,
  };

  Kind kind = Kind::kException;
  Mistake mistake;
  int lane = 0;
  Address address = 0;  ///< Of a page fault.

  /// As opposed to a trap, or to what the software GPU lacks. An observer takes these over.
  bool is_mistake() const { return mistake.kind.has_value(); }
};

}  // namespace tenure::sim::gfx9
