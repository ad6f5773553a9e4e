#include "check/words/fortran_source.h"

#include <cctype>

#include "check/report/source_files.h"
#include "common/base/fortran_names.h"
#include "common/base/text.h"

namespace tenure::check {
namespace {

std::string code_of(std::string_view line) {
  return to_lower(trim(line.substr(0, line.find('!'))));
}

/// gfortran gives the place where a statement ends.
std::string statement_before(const SourceFrame& place) {
  const auto line = [&](int number) { return source_line(place.file, number).value_or(""); };
  const std::string last = line(place.line);
  std::string statement = code_of(last.substr(0, last.find(';', std::max(place.column - 1, 0))));
  for (int number = place.line - 1; code_of(line(number)).ends_with('&'); --number)
    statement.insert(0, code_of(line(number)));
  std::erase(statement, '&');
  return statement.substr(statement.rfind(';') + 1);
}

/// "a%b()" for "if (c) a%b(i, j) = 1", and "i" for "do i = 1, n". It is empty if nothing is set.
std::string target_of(std::string_view statement) {
  std::string target;
  int depth = 0;
  char latest = ' ';
  for (const char c : statement) {
    depth -= static_cast<int>(c == ')');
    if (depth == 0 && c == '=')
      return target;
    // What stands before the last name is a label, a keyword or a condition.
    if (depth == 0 && std::isalpha(static_cast<unsigned char>(c)) != 0 &&
        (latest == ' ' || latest == ')') && !target.ends_with('%'))
      target.clear();
    latest = c == '\t' ? ' ' : c;
    if (depth == 0 && latest != ' ')
      target += c;
    depth += static_cast<int>(c == '(');
  }
  return "";
}

}  // namespace

void name_by_fortran_source(Race& race) {
  Subject& subject = race.subject;
  const Whereabouts& writer = race.writer().where();
  if (!subject.variable.empty() || !writer.has_own_line || !is_fortran_file(writer.place.file))
    return;
  const std::string target = target_of(statement_before(writer.place));
  if (target.empty())
    return;
  subject.is_scalar = !target.ends_with("()");
  subject.variable = subject.is_scalar ? target : target.substr(0, target.size() - 2);
  subject.element = subject.is_scalar ? target : "an element of " + subject.variable;
  subject.identity ^= std::hash<std::string>()(subject.variable);
}

}  // namespace tenure::check
