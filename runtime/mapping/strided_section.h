#pragma once

#include <functional>
#include <vector>

#include "common/base/source_text.h"
#include "runtime/mapping/execution.h"

namespace tenure::runtime {

/// The bytes that an array section with strides selects.
///
/// clang passes less than it takes to know them, and what it does pass varies. The section's text,
/// which comes with line tables, and the array's mapping fill some of the gaps. Nothing is guessed:
/// if a gap is left, that is an error.
struct StridedSection {
  /// clang calls some sections contiguous that are not, and only their text tells.
  static bool may_be(const Clauses& clauses, uint32_t clause) {
    return clauses.type(clause).any(MapType::kStrided) ||
           (clauses.names != nullptr &&
            std::ranges::count(expression_of(clauses.name(clause)), ':') > 1);
  }
  static Result<StridedSection> of(Execution& run, const Item& item);

  /// From its first byte to its last.
  Range span() const;
  /// Visits each run of neighbouring elements.
  Status for_each_run(const std::function<Status(Range)>& visit) const;

  HostAddress start;
  /// Outermost first. Their offsets are part of `start`.
  std::vector<Dimension> dimensions;
  size_t element_bytes;
};

}  // namespace tenure::runtime
