#pragma once

#include "check/instrument/program.h"

namespace tenure::check::instrument {

inline constexpr int kMostDimensions = 15;

/// The elements of a Fortran array or section.
struct Strided {
  void note_read(uintptr_t code) const {
    if (hooks != nullptr && first != nullptr)
      note_read(first, rank, code);
  }

  /// Of the part at `start` that has the first `inner` dimensions.
  void note_read(const char* start, int inner, uintptr_t code) const {
    if (inner == 0)
      return note_use(start, element_bytes, Use::kRead, code);
    const auto [extent, byte_stride] = dimensions[inner - 1];
    if (inner == 1 && extent > 0 && byte_stride == static_cast<int64_t>(element_bytes))
      return note_use(start, extent * element_bytes, Use::kRead, code);
    for (int64_t index = 0; index < extent; ++index)
      note_read(start + index * byte_stride, inner - 1, code);
  }

  const char* first;
  size_t element_bytes;
  int rank = 0;
  struct {
    int64_t extent, byte_stride;
  } dimensions[kMostDimensions];
};

}  // namespace tenure::check::instrument
