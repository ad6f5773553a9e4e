#include "check/report/tally.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"

namespace tenure {
namespace {

std::string count_of(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count == 0 ? "no" : std::to_string(count), noun,
                     count == 1 ? "" : "s");
}

/// "3 errors (2 race, 1 barrier)".
std::string count_by_kind(const std::vector<Finding>& findings, Severity severity) {
  std::map<FindingKind, int> counts;
  for (const Finding& finding : findings)
    if (finding.severity == severity)
      ++counts[finding.kind];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, number] : counts)
    parts.push_back(fmt::format("{} {}", number, name_of(kind)));
  const std::string total =
      count_of(std::ranges::count(findings, severity, &Finding::severity), name_of(severity));
  return parts.empty() ? total : fmt::format("{} ({})", total, join(parts, ", "));
}

}  // namespace

void Tally::add(const Tally& other) {
  kernels += other.kernels;
  has_data |= other.has_data;
  for (const Finding& finding : other.findings) {
    const auto [known, is_new] = indices_.try_emplace(identity_of(finding), findings.size());
    if (is_new)
      findings.push_back(finding);
    else
      findings[known->second].count += finding.count;
  }
  suppressed.insert(other.suppressed.begin(), other.suppressed.end());
  limits.insert(other.limits.begin(), other.limits.end());
  is_interrupted |= other.is_interrupted;
}

size_t Tally::count(Severity severity) const {
  return std::ranges::count(findings, severity, &Finding::severity);
}

std::string Tally::summary() const {
  std::string text = fmt::format("checked {}{}: {}, {}", count_of(kernels, "kernel"),
                                 is_interrupted ? " before the interruption" : "",
                                 count_by_kind(findings, Severity::kError),
                                 count_by_kind(findings, Severity::kWarning));
  if (!suppressed.empty())
    text += fmt::format(", {} suppressed", suppressed.size());
  if (const size_t excused = count(Severity::kExcused); excused != 0)
    text += fmt::format(
        ", {} excused\n  a plain build cannot settle what is excused: --show-excused lists it, and "
        "`tenure cc --check` makes a build that can",
        excused);
  for (const std::string& limit : limits)
    text += "\n  findings may have been missed: " + limit;
  return text;
}

}  // namespace tenure
