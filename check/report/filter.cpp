#include "check/report/filter.h"

#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "common/base/text.h"

namespace tenure {
namespace {

constexpr size_t kMostFileBytes = 1 << 20;

std::string list_kinds() {
  const std::vector<std::string> names(kFindingKindNames.begin(), kFindingKindNames.end());
  return join(names, ", ");
}

/// A file goes by any tail of its path, so that one list serves every checkout.
void add_names(const SourceFrame& place, std::vector<std::string>& names) {
  names.push_back(place.function);
  names.push_back(place.function.substr(0, place.function.find('(')));
  for (size_t start = 0; place.is_known() && start != std::string::npos;) {
    const std::string tail = place.file.substr(start);
    names.push_back(tail);
    names.push_back(fmt::format("{}:{}", tail, place.line));
    names.push_back(fmt::format("{}:{}:{}", tail, place.line, place.column));
    start = place.file.find('/', start);
    start += start != std::string::npos;
  }
}

}  // namespace

Result<FindingKinds> parse_finding_kinds(std::string_view text) {
  FindingKinds kinds;
  for (const std::string_view word : split(text, ", \t\r\n")) {
    std::string name = to_lower(word);
    std::ranges::replace(name, '_', '-');
    const auto* const kind =
        std::ranges::find(kFindingKindNames, name == "uninitialised" ? "uninitialized" : name);
    if (kind == kFindingKindNames.end())
      return fail("there is no kind of finding \"{}\": the kinds are {}", word, list_kinds());
    kinds.set(kind - kFindingKindNames.begin());
  }
  if (kinds.none())
    return fail("no kind of finding is named: the kinds are {}", list_kinds());
  return kinds;
}

Result<Suppressions> Suppressions::read(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  std::string text(kMostFileBytes + 1, '\0');
  if (file)
    text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0)
    return fail("cannot read {}: {}", path, std::strerror(errno));
  if (text.size() > kMostFileBytes)
    return fail("{} is longer than {}", path, format_size(kMostFileBytes));
  if (text.find('\0') != std::string::npos)
    return fail("{} is not UTF-8 text", path);
  Result<Suppressions> parsed = parse(text);
  return parsed ? parsed : fail("{}:{}", path, parsed.error().message);
}

Result<Suppressions> Suppressions::parse(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark))
    text.remove_prefix(kByteOrderMark.size());
  Suppressions all;
  for (int number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trim(text.substr(0, std::min(end, text.find('#'))));
    text.remove_prefix(std::min(end + 1 + text.substr(end).starts_with("\r\n"), text.size()));
    if (line.empty())
      continue;
    const size_t gap = std::min(line.find_first_of(" \t:"), line.size());
    const std::string_view word = line.substr(0, gap);
    const std::string_view pattern = trim(line.substr(std::min(gap + 1, line.size())));
    const Result<FindingKinds> kinds = word == "*" ? ~FindingKinds() : parse_finding_kinds(word);
    if (!kinds)
      return fail("{}: {}", number, kinds.error().message);
    if (pattern.empty())
      return fail("{}: \"{}\" needs a pattern for a variable, a function or a file; * is any",
                  number, word);
    all.rules_.push_back({*kinds, std::string(pattern)});
  }
  return all;
}

bool Suppressions::covers(const Finding& finding) const {
  std::vector<std::string> names = {finding.variable};
  add_names(finding.location, names);
  add_names(finding.other_location, names);
  for (const Finding::Note& note : finding.notes)
    add_names(note.place, names);
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return rule.kinds[static_cast<size_t>(finding.kind)] &&
           std::ranges::any_of(names, [&](const std::string& name) {
             return name == rule.pattern || fnmatch(rule.pattern.c_str(), name.c_str(), 0) == 0;
           });
  });
}

}  // namespace tenure
