#pragma once

// What to try. This reads the program's source, where it can, to choose its words. Whether there is
// a finding has been settled before.

#include <string>
#include <string_view>

#include "check/report/finding.h"

namespace tenure::check {

struct RaceGroup;

std::string advise(const RaceGroup& group);

/// Makes it a conflict that a plain build cannot settle.
void excuse(Finding& finding, std::string_view rule, std::string_view reason);

/// Spaces and letter case do not matter.
bool line_mentions(const SourceFrame& place, std::string_view words);

}  // namespace tenure::check
