#pragma once

// Which findings the user wants to hear of.

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "check/report/finding.h"
#include "common/base/error.h"

namespace tenure {

using FindingKinds = std::bitset<kFindingKindNames.size()>;

/// Names with commas or spaces between them, in any letter case.
TENURE_PROCESS_WIDE Result<FindingKinds> parse_finding_kinds(std::string_view text);

/// Known findings, from a file with a line for each: a kind or `*`, and then a shell pattern.
class TENURE_PROCESS_WIDE Suppressions {
 public:
  static Result<Suppressions> read(const std::string& path);
  static Result<Suppressions> parse(std::string_view text);

  /// If a pattern matches its variable, or the function, file or file:line of one of its places.
  bool covers(const Finding& finding) const;

 private:
  struct Rule {
    FindingKinds kinds;
    std::string pattern;
  };

  std::vector<Rule> rules_;
};

}  // namespace tenure
