// The compiler's strings for list items and constructs. They are read only to print something, and
// either may be null.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/base/host_range.h"
#include "common/base/source_frame.h"

namespace tenure {

/// The expression in a list item's name, such as "a[0:n]". Empty if it is unknown.
std::string_view expression_of(const char* name);

/// "a" for the expressions "a[0:n]" and "a(1:n)".
std::string variable_of(std::string_view expression);

struct SourcePlace {
  /// `file` is empty if it is unknown.
  static SourcePlace of(const char* construct);

  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
};

inline SourceFrame frame_of(const SourcePlace& place) {
  return {std::string(place.file), static_cast<int>(place.line), static_cast<int>(place.column)};
}

/// "FILE:LINE" of a construct. Empty if it is unknown.
std::string location_of(const char* construct);

/// "'a[0:n]' (800 bytes at 0x7ffc1230)", or as much of that as is known.
std::string describe_item(const char* name, Range range);

}  // namespace tenure
