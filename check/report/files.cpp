#include "check/report/files.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>

#include "check/report/kinds.h"
#include "check/report/source_files.h"
#include "common/base/text.h"

namespace tenure {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string message_of(const Finding& finding) {
  std::string text = finding.headline;
  if (!finding.context.empty())
    text += "\nin " + finding.context;
  for (const auto& [note, place] : finding.notes)
    text += '\n' + (place.is_known() ? fmt::format("{}: {}", format_place(place), note) : note);
  return finding.advice.empty() ? text : text + "\ntry: " + finding.advice;
}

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
          {"count", finding.count},
          {"message", message_of(finding)}};
}

/// With no location, only the words tell two findings apart.
bool is_same_line(const Json& a, const Json& b) {
  const auto agree = [&](const char* key) { return a.value(key, Json()) == b.at(key); };
  return agree("kind") && agree("severity") && agree("variable") && agree("location") &&
         agree("other_location") && (!b.at("location").is_null() || agree("message"));
}

std::string merge_lines(std::string_view old_text, std::span<const Finding> findings) {
  std::vector<Json> lines;
  for (const std::string_view line : split(old_text, "\n"))
    if (Json parsed = Json::parse(line, nullptr, false); parsed.contains("count"))
      lines.push_back(std::move(parsed));
  for (const Finding& finding : findings) {
    const Json line = Json::parse(dump(as_line(finding)));
    const auto known =
        std::ranges::find_if(lines, [&](const Json& old) { return is_same_line(old, line); });
    if (known == lines.end())
      lines.push_back(line);
    else
      (*known)["count"] = known->value("count", uint64_t{0}) + finding.count;
  }
  std::string text;
  for (const Json& line : lines)
    text += dump(line);
  return text;
}

std::string uri_of(const std::string& file) {
  const std::string path = short_path(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path)
    uri += (c < 0x80 && std::isalnum(c) != 0) || std::strchr("/-._~", c) != nullptr
               ? std::string(1, static_cast<char>(c))
               : fmt::format("%{:02X}", c);
  return uri;
}

Json sarif_location(const SourceFrame& place) {
  Json region = {{"startLine", place.line}};
  if (place.column > 0)
    region["startColumn"] = place.column;
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", uri_of(place.file)}}}, {"region", region}}}};
}

Json sarif_result(const Finding& finding) {
  Json result = {
      {"ruleId", name_of(finding.kind)},
      {"ruleIndex", static_cast<int>(finding.kind)},
      {"level", name_of(finding.severity)},
      {"message", {{"text", message_of(finding)}}},
      {"locations", Json::array()},
      {"relatedLocations", Json::array()},
      {"partialFingerprints",
       {{"tenure/v1", fmt::format("{:016x}", std::hash<std::string>()(identity_of(finding)))}}},
      {"occurrenceCount", finding.count}};
  if (finding.location.is_known())
    result["locations"].push_back(sarif_location(finding.location));
  Json& related = result["relatedLocations"];
  for (const auto& [note, place] : finding.notes) {
    if (!place.is_known())
      continue;
    related.push_back(sarif_location(place));
    related.back().update({{"id", related.size()}, {"message", {{"text", note}}}});
  }
  return result;
}

Json empty_sarif() {
  Json rules = Json::array();
  for (size_t kind = 0; kind < kFindingKindNames.size(); ++kind)
    rules.push_back({{"id", kFindingKindNames[kind]},
                     {"shortDescription", {{"text", help_for(FindingKind(kind)).meaning}}}});
  const Json run = {
      {"tool", {{"driver", {{"name", "Tenure"}, {"version", TENURE_VERSION}, {"rules", rules}}}}},
      {"results", Json::array()}};
  return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
          {"version", "2.1.0"},
          {"runs", Json::array({run})}};
}

std::string merge_sarif(std::string_view old_text, std::span<const Finding> findings) {
  const Json::json_pointer where("/runs/0/results");
  Json log = Json::parse(old_text, nullptr, false);
  if (!log.contains(where))
    log = empty_sarif();
  Json& results = log[where];
  for (const Finding& finding : findings) {
    const Json result = sarif_result(finding);
    const auto known = std::find_if(results.begin(), results.end(), [&](const Json& old) {
      return old.value("partialFingerprints", Json()) == result.at("partialFingerprints");
    });
    if (known == results.end())
      results.push_back(result);
    else
      (*known)["occurrenceCount"] = known->value("occurrenceCount", uint64_t{0}) + finding.count;
  }
  return dump(log, 2);
}

}  // namespace

Status add_findings(const std::string& path, FindingFormat format,
                    std::span<const Finding> findings) {
  const auto failure = [&] { return fail("cannot write {}: {}", path, std::strerror(errno)); };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "a+e"), std::fclose);
  struct stat status = {};
  if (!file)
    return failure();
  const int descriptor = fileno(file.get());
  flock(descriptor, LOCK_EX);
  fstat(descriptor, &status);

  std::string text(S_ISREG(status.st_mode) ? status.st_size : 0, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  const bool had_text = !text.empty();
  try {
    text = (format == FindingFormat::kSarif ? merge_sarif : merge_lines)(text, findings);
  } catch (const Json::exception&) {
    return fail("cannot add to {}: it holds something other than findings", path);
  }
  if ((had_text && ftruncate(descriptor, 0) != 0) ||
      std::cmp_not_equal(write(descriptor, text.data(), text.size()), text.size()))
    return failure();
  return {};
}

std::string identity_of(const Finding& finding) {
  const auto line_of = [](const SourceFrame& place) {
    return fmt::format("{}:{}", short_path(place.file), place.line);
  };
  const std::string first = line_of(finding.location);
  const std::string second = line_of(finding.other_location);
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", name_of(finding.kind), name_of(finding.severity),
                     finding.variable, std::min(first, second), std::max(first, second),
                     finding.location.is_known() ? "" : finding.context);
}

}  // namespace tenure
