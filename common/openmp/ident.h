#pragma once

#include <cstdint>

namespace tenure {

/// libomp's ident_t: the place of a construct.
struct Ident {
  int32_t reserved[4];
  const char* source;  ///< ";FILE;FUNCTION;LINE;COLUMN;;"
};

/// The device number of a construct without a device clause.
inline constexpr int64_t kDefaultDevice = -1;

}  // namespace tenure
