#pragma once

// The compiler's strings for list items and constructs. They are read only to print something.

#include <string>
#include <string_view>

#include "runtime/addresses.h"

namespace tenure::runtime {

/// What made a mapping. Either string may be null, and both lie in the user's program or library.
struct Origin {
  const char* name = nullptr;
  const char* construct = nullptr;
};

/// The expression in a list item's name, such as "a[0:n]". Empty if it is unknown.
std::string_view expression_of(const char* name);

/// "FILE:LINE" of a construct. Empty if it is unknown.
std::string location_of(const char* construct);

/// "'a[0:n]' (800 bytes at 0x7ffc1230)", or as much of that as is known.
std::string describe(const char* name, Range range);

/// A copy that outlives the library that holds `text`. Equal texts share one copy.
const char* preserve(const char* text);

}  // namespace tenure::runtime
