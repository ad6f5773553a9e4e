#pragma once

#include <span>

#include "common/base/error.h"
#include "runtime/compiler_abi.h"
#include "runtime/mapping/item.h"

namespace tenure::runtime {

/// The bytes that an array section with strides selects.
///
/// clang passes less than it takes to know them, and what it does pass varies. The section's text,
/// which comes with debug information, fills some of the gaps; the others are errors.
class StridedSection {
 public:
  static Result<StridedSection> of(const Clauses& clauses, uint32_t clause);

  /// For a list item that came as contiguous: fails if its text has a stride.
  static Status check_contiguous(const char* name);

  /// Calls `visit(Range)` for each run of neighbouring elements.
  template <class Visit>
  Status for_each_run(Visit& visit) const {
    return for_each_run(start_, dimensions_, visit);
  }

 private:
  template <class Visit>
  Status for_each_run(HostAddress start, std::span<const Dimension> dimensions,
                      Visit& visit) const {
    if (dimensions.empty())
      return visit(Range{start, start + run_bytes_});
    for (uint64_t index = 0; index < dimensions.front().count; ++index)
      TENURE_TRY(
          for_each_run(start + index * dimensions.front().stride, dimensions.subspan(1), visit));
    return {};
  }

  HostAddress start_ = 0;
  std::span<const Dimension> dimensions_;
  size_t run_bytes_ = 0;
};

}  // namespace tenure::runtime
