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
}

bool Tally::has_errors() const {
  return std::ranges::count(findings, Severity::kError, &Finding::severity) != 0;
}

std::string Tally::summary() const {
  return fmt::format("checked {}: {}, {}{}", count_of(kernels, "kernel"),
                     count_by_kind(findings, Severity::kError),
                     count_by_kind(findings, Severity::kWarning),
                     suppressed.empty() ? "" : fmt::format(", {} suppressed", suppressed.size()));
}

}  // namespace tenure
