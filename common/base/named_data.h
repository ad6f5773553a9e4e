#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/host_range.h"

namespace tenure {

/// A variable or a component in the host's memory, as its program's source has it.
struct NamedData {
  struct Dimension {
    int64_t lower_bound;
    int64_t extent;
    int64_t byte_stride;
  };

  /// "heat(1,24)", also for an address beyond the array's ends.
  std::string element_at(HostAddress address) const;
  /// As a clause would name it: "heat", "heat(:,2:3)", or in C "heat[8:16]".
  std::string section(Range range) const;

  std::string name;  ///< "mesh%volume".
  bool is_fortran = false;
  /// In C only a section of it names its data.
  bool is_pointer = false;
  HostAddress first_element = 0;
  uint64_t element_bytes = 0;
  /// None for a scalar. C's arrays are given only their outermost.
  std::vector<Dimension> dimensions;
};

}  // namespace tenure
