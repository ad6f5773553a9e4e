// Reads procedures from gfortran's dump of GIMPLE. A statement is a line such as
//   [heat.f90:11:26] *total = D.4258;
// all control is by labels, and a construct's body is indented below its #pragma.

#include <algorithm>
#include <cctype>
#include <map>

#include "common/base/substrings.h"
#include "common/base/text.h"
#include "tools/fc/mends.h"
#include "tools/fc/procedure.h"

namespace tenure::fc {
namespace {

constexpr std::string_view kResultPrefix = "__result_";

bool is_in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '$';
}

/// Components, callees, and the words of a type such as real(kind=8) are left out.
std::vector<std::string> names_in(std::string_view text) {
  std::vector<std::string> names;
  for (size_t start = 0, end = 0; start < text.size(); start = std::max(end, start + 1)) {
    if (text[start] == '"') {
      end = std::min(text.find('"', start + 1), text.size()) + 1;
      continue;
    }
    for (end = start; end < text.size() && is_in_name(text[end]);)
      ++end;
    const std::string_view rest = text.substr(end);
    if (end != start && !text.substr(0, start).ends_with("->") && !rest.starts_with('(') &&
        !rest.starts_with('=') && !rest.starts_with(" ("))
      names.emplace_back(text.substr(start, end - start));
  }
  return names;
}

struct Statement {
  /// Takes out each "[FILE:LINE:COLUMN] ", and keeps the first as its own.
  explicit Statement(std::string_view whole) : indent(whole.find_first_not_of(' ')) {
    whole = trim(whole);
    for (size_t end = 0; (end = whole.find("] ")) != kNowhere; whole.remove_prefix(end + 2)) {
      const size_t start = std::min(whole.rfind('[', end), end);
      const std::string_view place = between(whole.substr(start, end - start), "[", " discrim");
      const std::vector<std::string_view> parts = split(place, ":");
      const size_t count = parts.size();
      const auto row = count >= 3 ? parse_integer(parts[count - 2]) : std::nullopt;
      const auto column = row ? parse_integer(parts.back()) : std::nullopt;
      text += whole.substr(0, row && column ? start : end + 2);
      if (row && column && text.empty() && file.empty()) {
        file = place.substr(0, parts[count - 2].data() - place.data() - 1);
        position = {static_cast<int>(*row), static_cast<int>(*column)};
      }
    }
    text += whole;
  }

  bool is_directive() const { return text.starts_with("#pragma "); }
  bool begins_one_of(std::initializer_list<std::string_view> constructs) const {
    const std::vector<std::string_view> words = split(text, " ");
    return text.starts_with("#pragma omp ") && std::ranges::count(constructs, words[2]) != 0;
  }
  bool is_label() const { return text.ends_with(':') && text.find(' ') == kNowhere; }
  /// The variables of its clauses of one kind, each of which has one.
  std::set<std::string> clauses(std::string_view kind) const {
    std::set<std::string> variables;
    for (const std::string_view word : split(text, " "))
      if (is_directive() && word.starts_with(kind) && word.substr(kind.size()).starts_with('('))
        for (std::string& name : names_in(word.substr(word.find_last_of("(:") + 1)))
          variables.insert(std::move(name));
    return variables;
  }
  /// What it assigns to as a whole, or through a dummy's reference. It may be empty.
  std::string assigned() const {
    const size_t equals = text.find(" = ");
    const std::string target = text.substr(0, equals == kNowhere ? 0 : equals);
    return target.substr(target.starts_with('*') ? 1 : 0);
  }
  /// All but the target of an assignment.
  std::string_view value() const {
    const size_t equals = text.find(" = ");
    return std::string_view(text).substr(equals == kNowhere ? 0 : equals + 3);
  }

  size_t indent;
  std::string text;
  std::string file;
  cc::Position position;
};

using Statements = std::span<const Statement>;

std::vector<Statement> lines_of(std::string_view dump) {
  std::vector<Statement> lines;
  for (const std::string_view line : split(dump, "\n"))
    lines.emplace_back(line);
  return lines;
}

/// How many lines the construct has that `lines` start with.
size_t length_of_construct(Statements lines) {
  size_t length = 1;
  while (length < lines.size() &&
         (lines[length].indent > lines.front().indent || lines[length].text.starts_with("for (")))
    ++length;
  return length;
}

/// An atomic construct is `atomic_load`, `OLD = *ADDRESS`, and later `atomic_store (NEW)`.
void read_atomic(Statements lines, const std::set<std::string>& addresses, Procedure::Copy& copy) {
  const auto store = std::ranges::find_if(lines, [](const Statement& line) {
    return line.text.starts_with("#pragma omp atomic_store");
  });
  if (store == lines.end() || std::ranges::none_of(names_in(lines[1].value()), [&](auto& name) {
        return addresses.contains(name);
      }))
    return;
  if (store != lines.begin() + 2)
    copy.note_read();
  if (!store->text.ends_with("(" + lines[1].assigned() + ")"))
    copy.note_write(lines.front().position);
}

void read_region(Statements body, Procedure::Copy& copy) {
  const std::string& variable = copy.variable;
  std::set<std::string> addresses{variable};
  // Where the latest loop of OpenMP's ends, and the latest construct for one thread at a time.
  const Statement* end_of_loop = body.data();
  const Statement* end_of_guard = body.data();
  for (size_t length = 0; !body.empty(); body = body.subspan(length)) {
    const Statement& line = body.front();
    const auto names_it = [&](const char* kind) { return line.clauses(kind).contains(variable); };
    length = 1;
    if (line.begins_one_of({"for", "distribute", "loop"}))
      end_of_loop = std::max(end_of_loop, &line + length_of_construct(body));
    if (line.begins_one_of({"critical", "ordered"}))
      end_of_guard = &line + length_of_construct(body);
    if (names_it("reduction"))
      copy.note_read();
    if (names_it("reduction") || names_it("lastprivate"))
      copy.note_write(line.position);
    if (std::ranges::any_of(std::array{"private", "firstprivate", "lastprivate", "reduction"},
                            names_it)) {
      length = length_of_construct(body);
    } else if (line.text.starts_with("#pragma omp atomic_load")) {
      read_atomic(body, addresses, copy);
    } else if (!line.is_directive() && !line.file.empty()) {
      if (std::ranges::count(names_in(line.value()), variable) != 0)
        copy.note_read();
      if (line.value() == variable + ";" || line.value() == "&" + variable + ";")
        addresses.insert(line.assigned());
      if (line.assigned() == variable)
        copy.note_write(line.position, &line < end_of_loop && &line >= end_of_guard);
    }
  }
}

void read_step(const Statement& line, Procedure::Step& step) {
  step.position = line.position;
  if (line.is_directive()) {
    for (std::string& name : names_in(line.text))
      if (!line.clauses("firstprivate").contains(name) && !line.clauses("shared").contains(name))
        step.may_set.insert(std::move(name));
    return;
  }
  const std::string_view value = line.value();
  const std::string_view callee = value.substr(0, value.find(" ("));
  step.returns = line.text.starts_with("return");
  step.may_set.insert(line.assigned());
  if (callee == value || !std::ranges::all_of(callee, is_in_name) || callee == "if" ||
      callee == "switch") {
    for (std::string& name : names_in(value))
      (value.starts_with('&') ? step.may_set : step.reads).insert(std::move(name));
    return;
  }
  step.is_call = !callee.starts_with('_');
  bool is_first = true;
  for (std::string& name : names_in(value))
    Procedure::note_argument(step, callee, std::move(name), std::exchange(is_first, false));
}

std::vector<size_t> steps_after(size_t index, const Statement& line,
                                const std::map<std::string, size_t>& labels) {
  const auto starts = [&](std::string_view word) { return line.text.starts_with(word); };
  if (starts("return") || starts("_gfortran_stop") || starts("_gfortran_error_stop"))
    return {};
  std::vector<size_t> next;
  if (starts("goto ") || starts("if (") || starts("switch ("))
    for (const std::string& name : names_in(line.text))
      if (const auto label = labels.find(name); label != labels.end())
        next.push_back(label->second);
  if (next.empty())
    next.push_back(index + 1);
  return next;
}

/// Each line is a step. The first is the procedure's heading, and the last its closing brace.
Procedure read_procedure(Statements lines, Statements original) {
  Procedure procedure;
  procedure.steps.resize(lines.size());
  for (const std::string_view parameter : split(between(lines.front().text, " (", "\n"), ","))
    if (const auto names = names_in(parameter);
        !names.empty() && parameter.find_first_of("&*") != kNowhere)
      procedure.dummies.insert(names.back());
    else if (!names.empty())
      procedure.locals.insert(names.back());
  std::map<std::string, size_t> labels;
  for (size_t index = 0; index < lines.size(); ++index)
    if (const auto names = names_in(lines[index].text); lines[index].is_label() && !names.empty())
      labels[names.front()] = index;

  for (size_t index = 1; index + 1 < lines.size(); ++index) {
    const Statement& line = lines[index];
    Procedure::Step& step = procedure.steps[index];
    step.next = steps_after(index, line, labels);
    if (line.file.empty()) {
      if (line.text.find("(kind=") != kNowhere)
        for (std::string& name : names_in(between(line.text, ") ", " [")))
          procedure.locals.insert(std::move(name));
      continue;
    }
    read_step(line, step);
    std::set<std::string> copied = line.clauses("firstprivate");
    if (!line.text.starts_with("#pragma omp target ") || copied.empty())
      continue;
    for (const Statement& spelled : original)
      if (spelled.position.line == line.position.line && spelled.file == line.file)
        for (const std::string& variable : spelled.clauses("firstprivate"))
          copied.erase(variable);
    const size_t length = length_of_construct(lines.subspan(index));
    for (const std::string& variable : copied) {
      Procedure::Copy copy{
          .variable = variable,
          .name = variable.substr(variable.starts_with(kResultPrefix) ? kResultPrefix.size() : 0),
          .file = line.file,
          .region = index};
      read_region(lines.subspan(index + 1, length - 1), copy);
      // The compiler's own variables have a dot in their names.
      if (variable.find('.') == kNowhere)
        procedure.copies.push_back(std::move(copy));
    }
    step.next = {index + length};
    index += length - 1;
  }
  procedure.steps.back() = {.position = lines[1].position, .returns = true};
  return procedure;
}

}  // namespace

std::vector<cc::ScalarNote> find_lost_scalars_in_gimple(std::string_view original,
                                                        std::string_view gimple) {
  std::vector<Statement> directives = lines_of(original);
  std::erase_if(directives, [](const Statement& line) { return !line.is_directive(); });
  const std::vector<Statement> lines = lines_of(gimple);
  std::vector<cc::ScalarNote> notes;
  size_t heading = 0;
  for (size_t index = 1; index < lines.size(); ++index) {
    if (lines[index].indent == 0 && lines[index].text == "{")
      heading = index - 1;
    else if (lines[index].indent == 0 && lines[index].text == "}")
      read_procedure(Statements(lines).subspan(heading, index - heading + 1), directives)
          .add_notes_to(notes);
  }
  return notes;
}

}  // namespace tenure::fc
