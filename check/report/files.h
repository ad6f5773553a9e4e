#pragma once

// Findings for other programs to read. Several runs, such as the ranks under an MPI launcher, may
// share one file: each adds its own under a lock, and those that are there have their counts
// raised.

#include <functional>
#include <string>
#include <utility>

#include "check/report/tally.h"
#include "common/base/error.h"

namespace tenure {

enum class FindingFormat { kJsonLines, kSarif };

/// The variables that name the files.
inline constexpr std::pair<const char*, FindingFormat> kFindingFiles[] = {
    {"TENURE_FINDINGS", FindingFormat::kJsonLines}, {"TENURE_SARIF", FindingFormat::kSarif}};

/// Replaces the file's text, which is empty if there is no file, under a lock.
Status rewrite_file(const std::string& path,
                    const std::function<Result<std::string>(std::string)>& change);

/// With no findings, this still leaves a valid file. `program` is the file that was run.
TENURE_PROCESS_WIDE Status add_findings(const std::string& path, FindingFormat format,
                                        const Tally& tally, const std::string& program);

}  // namespace tenure
