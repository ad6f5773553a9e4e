// SARIF 2.1.0, in the form that GitHub's code scanning takes.

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "check/report/formats.h"
#include "check/report/kinds.h"
#include "check/report/source_files.h"
#include "common/base/text.h"

namespace tenure {
namespace {

namespace fs = std::filesystem;

/// The root of the nearest repository that holds `path`, or else an empty path.
fs::path repository_of(fs::path path) {
  for (std::error_code ignored; path.has_relative_path(); path = path.parent_path())
    if (fs::exists(path / ".git", ignored))
      return path;
  return {};
}

/// Sites resolve a relative path from the root of the repository, wherever the program was run.
std::string path_in_repository(const std::string& file) {
  std::error_code ignored;
  const fs::path here = fs::current_path(ignored);
  const fs::path path = fs::weakly_canonical(here / file, ignored);
  // Such a name is relative to where the compiler ran, which is most often the root.
  if (fs::path(file).is_relative() && !fs::exists(path, ignored))
    return short_path(file);
  // The current folder's repository is tried before the file's own, which may be a submodule.
  for (const fs::path& root : {repository_of(here), repository_of(path), here})
    if (!root.empty() && path.string().starts_with((root / "").string()))
      return path.lexically_relative(root);
  return path;
}

std::string uri_of(const std::string& file) {
  const std::string path = path_in_repository(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path)
    uri += (c < 0x80 && std::isalnum(c) != 0) || std::strchr("/-._~", c) != nullptr
               ? std::string(1, static_cast<char>(c))
               : fmt::format("%{:02X}", c);
  return uri;
}

/// A single brace would begin a placeholder.
Json sarif_message(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  return {{"text", escaped}};
}

Json sarif_location(const SourceFrame& place) {
  Json region = {{"startLine", place.line}};
  if (place.column > 0)
    region["startColumn"] = place.column;
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", uri_of(place.file)}}}, {"region", region}}}};
}

/// One result without a location would have the whole file rejected.
SourceFrame best_place(const Finding& finding, const std::string& program) {
  for (const SourceFrame& place : {finding.location, finding.other_location, finding.mapped_at})
    if (place.is_known())
      return place;
  return {program, 1};
}

std::string digest(std::string_view text) {
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

/// It has the line's text and not its number, so it survives changes elsewhere in the file.
std::string fingerprint(const Finding& finding, const SourceFrame& place) {
  return digest(fmt::format("{}\n{}\n{}\n{}\n{}", name_of(finding.kind), finding.variable,
                            uri_of(place.file), place.function,
                            trim(source_line(place.file, place.line).value_or(""))));
}

constexpr const char* kFingerprintKey = "primaryLocationLineHash";

Json sarif_result(const Finding& finding, const std::string& program, const Json& earlier) {
  const SourceFrame place = best_place(finding, program);
  // Equal lines are told apart by their order.
  const std::string print = fingerprint(finding, place);
  const auto equals = std::count_if(earlier.begin(), earlier.end(), [&](const Json& old) {
    return old.at("partialFingerprints").value(kFingerprintKey, "").starts_with(print);
  });
  Json related = Json::array();
  for (const auto& [note, note_place] : finding.notes) {
    if (!note_place.is_known())
      continue;
    related.push_back(sarif_location(note_place));
    related.back().update({{"id", related.size()}, {"message", sarif_message(note)}});
  }
  return {{"ruleId", name_of(finding.kind)},
          {"ruleIndex", static_cast<int>(finding.kind)},
          {"level", name_of(finding.severity)},
          {"message", sarif_message(message_of(finding))},
          {"locations", Json::array({sarif_location(place)})},
          {"relatedLocations", related},
          {"partialFingerprints", {{kFingerprintKey, fmt::format("{}:{}", print, equals + 1)}}},
          {"occurrenceCount", finding.count},
          {"properties", {{"identity", digest(identity_of(finding))}}}};
}

Json empty_sarif() {
  Json rules = Json::array();
  for (size_t kind = 0; kind < kFindingKindNames.size(); ++kind) {
    const KindHelp help = help_for(static_cast<FindingKind>(kind));
    std::vector<std::string> texts;
    std::ranges::transform(help.blocks, std::back_inserter(texts), &KindHelp::Block::text);
    // Help takes no arguments, so the braces of its programs stay as they are.
    rules.push_back({{"id", kFindingKindNames[kind]},
                     {"shortDescription", sarif_message(texts.front())},
                     {"fullDescription", sarif_message(texts[0] + ' ' + texts[1])},
                     {"help", {{"text", join(texts, "\n\n")}, {"markdown", help.markdown}}}});
  }
  const Json run = {
      {"tool", {{"driver", {{"name", "Tenure"}, {"version", TENURE_VERSION}, {"rules", rules}}}}},
      {"results", Json::array()}};
  return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
          {"version", "2.1.0"},
          {"runs", Json::array({run})}};
}

}  // namespace

std::string merge_sarif(std::string_view old_text, const Tally& tally, const std::string& program) {
  const Json::json_pointer where("/runs/0/results");
  Json log = Json::parse(old_text, nullptr, false);
  if (!log.contains(where))
    log = empty_sarif();
  Json& results = log[where];
  for (const Finding& finding : tally.findings) {
    Json result = sarif_result(finding, program, results);
    const auto known = std::find_if(results.begin(), results.end(), [&](const Json& old) {
      return old.value("properties", Json()) == result.at("properties");
    });
    if (known == results.end())
      results.push_back(std::move(result));
    else
      (*known)["occurrenceCount"] = known->value("occurrenceCount", uint64_t{0}) + finding.count;
  }
  if (tally.is_interrupted) {
    const Json notice = {
        {"message", sarif_message("The run was interrupted, so there may be more to find.")}};
    const Json invocation = {{"executionSuccessful", false},
                             {"toolExecutionNotifications", Json::array({notice})}};
    log["runs"][0]["invocations"] = Json::array({invocation});
  }
  return dump(log, 2);
}

}  // namespace tenure
