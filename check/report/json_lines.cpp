#include <algorithm>

#include "check/report/formats.h"
#include "check/report/source_files.h"
#include "common/base/text.h"

namespace tenure {
namespace {

Json as_line(const Finding& finding) {
  const auto place = [](const SourceFrame& frame) {
    return frame.is_known() ? Json(format_place(frame)) : Json();
  };
  return {{"kind", name_of(finding.kind)},
          {"severity", name_of(finding.severity)},
          {"variable", finding.variable.empty() ? Json() : Json(finding.variable)},
          {"location", place(finding.location)},
          {"other_location", place(finding.other_location)},
          {"mapped_at", place(finding.mapped_at)},
          {"allocated_at", place(finding.allocated_at)},
          {"count", finding.count},
          {"message", message_of(finding)},
          {"advice", finding.advice.empty() ? Json() : Json(finding.advice)}};
}

/// With no location, only the words tell two findings apart.
bool is_same_line(const Json& a, const Json& b) {
  const auto agree = [&](const char* key) { return a.value(key, Json()) == b.at(key); };
  return agree("kind") && agree("severity") && agree("variable") && agree("location") &&
         agree("other_location") && (!b.at("location").is_null() || agree("message"));
}

}  // namespace

std::string merge_json_lines(std::string_view old_text, const Tally& tally) {
  std::vector<Json> lines;
  for (const std::string_view line : split(old_text, "\n"))
    if (Json parsed = Json::parse(line, nullptr, false); parsed.contains("count"))
      lines.push_back(std::move(parsed));
  std::vector<Json> added;
  added.reserve(tally.findings.size() + 1);
  for (const Finding& finding : tally.findings)
    added.push_back(Json::parse(dump(as_line(finding))));
  if (tally.is_interrupted) {
    // It has a finding's fields, so that what reads the others can read it.
    added.push_back(as_line({.headline = "the run was interrupted, so there may be more to find"}));
    added.back().update({{"kind", "interrupted"}, {"severity", "note"}});
  }
  for (const Json& line : added) {
    const auto known =
        std::ranges::find_if(lines, [&](const Json& old) { return is_same_line(old, line); });
    if (known == lines.end())
      lines.push_back(line);
    else
      (*known)["count"] = known->value("count", uint64_t{0}) + line.value("count", uint64_t{0});
  }
  std::string text;
  for (const Json& line : lines)
    text += dump(line);
  return text;
}

}  // namespace tenure
