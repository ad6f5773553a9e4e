#include "sim/checks/statements.h"

#include <algorithm>

#include "check/report/source_files.h"
#include "common/base/text.h"

namespace tenure::sim::checks {
namespace {

constexpr std::string_view kNonNames = " \t()[]{}<>=!+-*/%&|^~?:;,.";

/// The last name in `text` that is not part of an index.
std::string_view last_name(std::string_view text) {
  size_t end = text.size();
  for (int depth = 0; end > 0 && (depth > 0 || std::string_view(" \t])").find(text[end - 1]) !=
                                                   std::string_view::npos);
       --end)
    depth += (text[end - 1] == ']') - (text[end - 1] == '[');
  text = text.substr(0, end);
  return text.substr(text.find_last_of(kNonNames) + 1);
}

}  // namespace

std::string squeezed(std::string_view line) {
  std::string text = to_lower(line.substr(0, std::min(line.find("//"), line.find("/*"))));
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t'; });
  return text;
}

std::optional<std::string> directive_in(std::string_view line) {
  const std::string text = squeezed(line);
  for (const std::string_view opening : {"#pragmaomp", "!$omp", "_pragma(\"omp"})
    if (text.starts_with(opening))
      return text.substr(opening.size());
  return std::nullopt;
}

std::string atomic_wording(const SourceFrame& frame) {
  std::string own = squeezed(source_line(frame.file, frame.line).value_or(""));
  for (const std::string_view call : {"atomic_store", "atomic_load", "\"ompatomic"})
    if (own.find(call) != std::string::npos)
      return own;
  for (int line = frame.line; line > 0; --line) {
    const std::optional<std::string> text = source_line(frame.file, line);
    if (const std::optional<std::string> directive = directive_in(text.value_or("")))
      return directive->starts_with("atomic") ? *directive : "";
    if (!text || (line != frame.line && !squeezed(*text).empty()))
      break;
  }
  return "";
}

bool takes_lock(std::string_view line) {
  return directive_in(line).value_or("").starts_with("critical") ||
         mentions(to_lower(line), "omp_set_lock");
}

std::string updated_variable(std::string_view line) {
  line = line.substr(0, line.find("//"));
  if (squeezed(line).starts_with("for("))
    line.remove_prefix(std::min(line.find(')', line.find(';', line.find(';') + 1)), line.size()));
  for (size_t at = 1; at + 1 < line.size(); ++at) {
    const std::string_view pair = line.substr(at - 1, 2);
    const std::string_view before = last_name(line.substr(0, at - 1));
    const std::string_view rest = line.substr(at + 1);
    if (pair == "++" || pair == "--") {
      const std::vector<std::string_view> after = split(rest.substr(0, rest.find(';')), kNonNames);
      return std::string(after.empty() ? before : after.front());
    }
    if (line[at] != '=' || rest.front() == '=' ||
        std::string_view("=!<>").find(pair[0]) != std::string_view::npos)
      continue;
    if (std::string_view("+-*/%&|^").find(pair[0]) != std::string_view::npos)
      return std::string(before);
    if (const std::string_view name = last_name(line.substr(0, at)); mentions(rest, name))
      return std::string(name);
  }
  return "";
}

bool mentions(std::string_view line, std::string_view name) {
  return std::ranges::count(split(line, kNonNames), name) != 0;
}

}  // namespace tenure::sim::checks
