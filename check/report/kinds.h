#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/base/finding_kind.h"

namespace tenure {

/// A kind's section of docs/findings.md.
struct KindHelp {
  /// A paragraph, on one line, or the lines of a listing.
  struct Block {
    std::string text;
    bool is_code = false;
  };

  std::string_view markdown;
  /// The first is one sentence that says what the kind means, and the second says more.
  std::vector<Block> blocks;
};

KindHelp help_for(FindingKind kind);

}  // namespace tenure
