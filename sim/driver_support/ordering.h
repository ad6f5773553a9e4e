#pragma once

// What a driver tells its checker of the order of work. Without a checker these do nothing.

#include "sim/core/driver.h"

namespace tenure::sim {

/// What work that is submitted now will follow.
inline Past host_past(const Driver& driver) {
  return driver.observer() != nullptr ? driver.observer()->host_past() : Past();
}

inline void host_saw(const Driver& driver, const Past& past) {
  if (driver.observer() != nullptr)
    driver.observer()->host_saw(past);
}

/// Just before the bytes move. `past` is what the transfer follows, and then includes it.
inline void note_transfer(const Driver& driver, const Transfer& transfer, Past& past) {
  if (driver.observer() != nullptr)
    past = driver.observer()->transfer(transfer, past);
}

}  // namespace tenure::sim
