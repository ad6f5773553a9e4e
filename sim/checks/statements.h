#pragma once

// What a line of source says, as far as its text tells. The compiled code hides a few things that
// decide between a race and none.

#include <optional>
#include <string>
#include <string_view>

#include "common/base/source_frame.h"

namespace tenure::sim::checks {

/// In lower case, without spaces and without a comment at its end.
std::string squeezed(std::string_view line);

/// What follows "omp" in a directive of C or Fortran, squeezed.
std::optional<std::string> directive_in(std::string_view line);

/// The statement's `atomic` directive, or its call of an atomic load or store, squeezed. Else
/// empty.
std::string atomic_wording(const SourceFrame& frame);

/// Whether it is `critical`, or sets an OpenMP lock.
bool takes_lock(std::string_view line);

/// "sum" for `sum += x`, `if (c) ++sum` or `sum = sum * x`, and else an empty string.
std::string updated_variable(std::string_view line);

bool mentions(std::string_view line, std::string_view name);

}  // namespace tenure::sim::checks
