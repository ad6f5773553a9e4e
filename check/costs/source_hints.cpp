#include "check/costs/source_hints.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

#include "check/report/source_files.h"
#include "common/base/text.h"

namespace tenure::check {
namespace {

/// In lower case, with no spaces.
std::string plain_line(const std::string& file, int line) {
  std::string text = to_lower(source_line(file, line).value_or(""));
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  return text;
}

bool begins_directive(std::string_view plain) {
  constexpr std::string_view kStarts[] = {"#pragmaomp", "#pragmaacc", "!$omp", "!$acc", "c$omp"};
  return std::ranges::any_of(kStarts, [&](auto start) { return plain.starts_with(start); });
}

bool is_in_name(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

/// The names in `text` that `bracket` follows.
std::set<std::string_view> subscripted_names(std::string_view text, char bracket) {
  std::set<std::string_view> names;
  for (size_t end = 0; (end = text.find(bracket, end)) != std::string_view::npos; ++end) {
    size_t begin = end;
    while (begin > 0 && is_in_name(text[begin - 1]))
      --begin;
    if (const std::string_view name = text.substr(begin, end - begin);
        !name.empty() && name != "if")
      names.insert(name);
  }
  return names;
}

/// The position of the last `=` that assigns, or npos.
size_t find_assignment(std::string_view line) {
  for (size_t at = line.size(); at-- > 1;)
    if (line[at] == '=' && line.substr(at + 1, 1) != "=" &&
        std::string_view("=!<>").find(line[at - 1]) == std::string_view::npos)
      return at;
  return std::string_view::npos;
}

}  // namespace

bool is_fortran(const SourceFrame& place) {
  const std::string extension = to_lower(place.file.substr(place.file.rfind('.') + 1));
  return extension.starts_with('f') || extension == "cuf";
}

bool is_directive(const SourceFrame& place) {
  const std::string plain = plain_line(place.file, place.line);
  return begins_directive(plain) && plain.find("atomic") == std::string::npos;
}

bool is_of_gccs_runtime(const SourceFrame& place) {
  constexpr std::string_view kFolders[] = {"/libgomp/", "/newlib/libc/", "/libgcc/"};
  return std::ranges::any_of(
      kFolders, [&](auto folder) { return place.file.find(folder) != std::string::npos; });
}

SourceFrame region_around(SourceFrame place) {
  constexpr std::string_view kStarts[] = {"omptarget", "accparallel", "acckernels", "accserial"};
  for (int line = place.line; line > 0; --line) {
    const std::string plain = plain_line(place.file, line);
    if (begins_directive(plain) && std::ranges::any_of(kStarts, [&](auto start) {
          return plain.find(start) != std::string::npos;
        })) {
      place.line = line;
      break;
    }
  }
  return place;
}

std::string array_named_at(const SourceFrame& place, Access access) {
  const std::string whole = source_line(place.file, place.line).value_or("");
  std::string_view line = std::string_view(whole).substr(0, whole.find("//"));
  if (const size_t call = line.find('(', line.find("atomic"));
      access == Access::kUpdate && call != std::string_view::npos) {
    line.remove_prefix(std::min(line.find_first_not_of("& ", call + 1), line.size()));
    return {line.begin(), std::ranges::find_if_not(line, is_in_name)};
  }
  if (const size_t sign = find_assignment(line); sign != std::string_view::npos) {
    const bool also_reads = std::string_view("+-*/|&^").find(line[sign - 1]) != std::string::npos;
    if (access != Access::kRead)
      line = line.substr(0, sign);
    else if (!also_reads)
      line.remove_prefix(sign);
  }
  const std::set<std::string_view> names = subscripted_names(line, is_fortran(place) ? '(' : '[');
  return names.size() == 1 ? std::string(*names.begin()) : "";
}

Construct::Construct(const SourceFrame& place) {
  constexpr int kMostLines = 30;
  if (!begins_directive(plain_line(place.file, place.line)))
    return;
  const bool has_do_loops = is_fortran(place);
  for (int line = place.line; line < place.line + kMostLines; ++line) {
    const std::string plain = plain_line(place.file, line);
    if (nested_loops_ == 0 && (begins_directive(plain) || directives_.ends_with('\\')))
      directives_ += plain;
    else if (has_do_loops
                 ? to_lower(trim(source_line(place.file, line).value_or(""))).starts_with("do ")
                 : plain.starts_with("for("))
      ++nested_loops_;
    else if (!plain.empty() && plain != "{" && !plain.starts_with("//"))
      return;
  }
}

int Construct::collapsed_loops() const {
  constexpr std::string_view kClause = "collapse(";
  const size_t at = directives_.find(kClause);
  if (at == std::string::npos)
    return 1;
  const long count = std::strtol(&directives_[at + kClause.size()], nullptr, 10);
  return count > 0 ? static_cast<int>(count) : nested_loops_;
}

}  // namespace tenure::check
