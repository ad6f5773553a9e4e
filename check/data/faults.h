#pragma once

// The mistakes that a software GPU catches in any run, with what the runtime has said of the data.

#include <span>

#include "check/events/address_space.h"
#include "check/words/mappings.h"

namespace tenure::check {

/// A pointer that a region was given, and that led to no mapping.
struct StrayPointer {
  uint64_t value = 0;
  Clause clause;
};

/// Adds the variable that `address` was meant for, and may find a better kind and advice.
void name_faulty_address(Finding& finding, Address address, const AddressSpace& memory,
                         const Mappings& mappings, std::span<const StrayPointer> strays);

}  // namespace tenure::check
