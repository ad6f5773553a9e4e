#pragma once

// What `tenure check` reports, whoever finds it.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/mistake.h"
#include "common/base/source_frame.h"
#include "common/os/process_wide.h"

namespace tenure {

enum class Severity {
  kError,
  kWarning,
  /// A plain build cannot settle it. It is counted, and shown only on request.
  kExcused,
};

constexpr std::string_view name_of(Severity severity) {
  return std::array{"error", "warning", "excused"}[static_cast<size_t>(severity)];
}

struct Finding {
  /// A line of the explanation, which shows its source if it has a place.
  struct Note {
    std::string text;
    SourceFrame place;
  };

  FindingKind kind = FindingKind::kRace;
  Severity severity = Severity::kError;
  std::string variable;  ///< Without an index: "b".
  SourceFrame location;
  SourceFrame other_location;
  SourceFrame mapped_at;
  SourceFrame allocated_at;
  /// The kernel or call, as it follows the word "in".
  std::string context;
  uint64_t count = 1;

  std::string headline;
  std::vector<Note> notes;
  std::string advice;
};

/// For a mistake that has a kind. `context` follows the word "in".
TENURE_PROCESS_WIDE Finding finding_for(const Mistake& mistake, std::string_view context);

/// The same for two findings that are one mistake.
std::string identity_of(const Finding& finding);

/// The explanation as plain text, without the kind and the source's lines.
std::string message_of(const Finding& finding);

/// The whole explanation, after "tenure: ".
std::string format_finding(const Finding& finding, bool is_coloured);

}  // namespace tenure
