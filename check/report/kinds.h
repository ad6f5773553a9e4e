#pragma once

#include <string_view>

#include "common/base/finding_kind.h"

namespace tenure {

/// What a report says of a kind as such, apart from any one finding.
struct KindHelp {
  std::string_view meaning;
  /// The usual cause, and how to mend it.
  std::string_view mend;
};

KindHelp help_for(FindingKind kind);

}  // namespace tenure
