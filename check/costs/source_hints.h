#pragma once

// What a glance at the source tells. It names things and chooses words, and changes no count.

#include <string>
#include <string_view>

#include "common/base/mistake.h"
#include "common/base/source_frame.h"

namespace tenure::check {

bool is_fortran(const SourceFrame& place);

/// A line of OpenMP or OpenACC, other than an `atomic`.
bool is_directive(const SourceFrame& place);

/// GCC's device runtime has lines of its own.
bool is_of_gccs_runtime(const SourceFrame& place);
/// The nearest directive before the line that starts a kernel, or else the line itself.
SourceFrame region_around(SourceFrame place);

/// The only array that the line could be accessing in that way, or an empty string.
std::string array_named_at(const SourceFrame& place, Access access);

/// The directives that begin at some line, and the loops under them.
class Construct {
 public:
  explicit Construct(const SourceFrame& place);

  /// False if the source cannot be read, or has no directive there.
  bool is_known() const { return !directives_.empty(); }
  /// `words` is in lower case, with no spaces.
  bool has(std::string_view words) const { return directives_.find(words) != std::string::npos; }
  /// How many loops follow with nothing between them, and how many of them are shared out.
  int nested_loops() const { return nested_loops_; }
  int collapsed_loops() const;

 private:
  std::string directives_;
  int nested_loops_ = 0;
};

}  // namespace tenure::check
