#pragma once

// The page of --html. It has no script and loads nothing, so it opens anywhere. Whoever has
// something to show adds a section under a lock, as do the other processes of the run.

#include <optional>
#include <span>

#include "check/report/html.h"
#include "check/report/tally.h"
#include "common/os/output_file.h"
#include "common/ownership/report.h"

namespace tenure::page {

inline constexpr const char* kVariable = "TENURE_HTML";

/// In the page's order.
enum class Part { kFindings, kKernels, kTransfers };

/// Unset unless the user has asked for a page.
TENURE_PROCESS_WIDE const std::optional<OutputFile>& file();

/// Makes an empty file into a page. `program` is its title.
TENURE_PROCESS_WIDE Status start(const std::string& path, std::string_view program);
/// The file may be empty or missing.
TENURE_PROCESS_WIDE Status add(const std::string& path, Part part, std::string_view heading,
                               const Html& contents);
/// To this process's page. A failure is printed, and fails the run.
TENURE_PROCESS_WIDE void add(Part part, std::string_view heading, const Html& contents);

/// One line of a listing. `heat`, from 0 to 1, shades it, and `margin` goes before its text.
TENURE_PROCESS_WIDE Html show_line(const std::string& file, int line, double heat,
                                   const Html& margin = {});
/// Words in which `this` is code.
TENURE_PROCESS_WIDE Html show_words(std::string_view text);
/// A bar whose length is `share`, from 0 to 1.
TENURE_PROCESS_WIDE Html show_bar(double share);

Html show_findings(const Tally& tally, std::string_view summary);
TENURE_PROCESS_WIDE Html show_transfers(std::span<const Transfer> rows);

}  // namespace tenure::page
