#pragma once

// Findings for other programs to read. Several processes may share one file: each adds its own
// under a lock, and those that are already there have their counts raised.

#include <span>
#include <string>

#include "check/report/finding.h"
#include "common/base/error.h"

namespace tenure {

enum class FindingFormat { kJsonLines, kSarif };

/// With no findings, this still leaves a valid file.
TENURE_PROCESS_WIDE Status add_findings(const std::string& path, FindingFormat format,
                                        std::span<const Finding> findings);

/// The same for two findings that are one mistake.
std::string identity_of(const Finding& finding);

}  // namespace tenure
